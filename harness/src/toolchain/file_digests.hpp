#pragma once

#include <chrono>
#include <set>
#include <string>

#include "support/cache.hpp"
#include "support/memo.hpp"

namespace warpcheck {

using WallTime = std::chrono::system_clock::time_point;

// Changes whenever the file does, without reading it. Zero if there is no such file.
Digest stat_signature(const std::string& path);

// What files hold and folders list, each learned once a run. Large files are not read again until their stat changes.
class FileDigests {
 public:
  explicit FileDigests(const Cache& cache) : cache_(cache) {}

  // Zero if there is no such file.
  Digest digest(const std::string& path);
  bool exists(const std::string& folder, const std::string& name);
  // Whether digest() tells what a program started at `time` read.
  bool steady_since(const std::string& path, WallTime time);

 private:
  struct Known {
    Digest signature;
    Digest contents;
  };
  const Known& known(const std::string& path);

  const Cache& cache_;
  Memo<std::string, Known> files_;
  Memo<std::string, std::set<std::string, std::less<>>> listings_;
};

}  // namespace warpcheck
