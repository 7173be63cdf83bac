#pragma once

#include <chrono>
#include <set>
#include <string>

#include "support/cache.hpp"
#include "support/memo.hpp"

namespace warpcheck {

using WallTime = std::chrono::system_clock::time_point;

// Returns a digest of the file's metadata, which changes whenever the file does. Returns zero if there is no such file.
Digest stat_signature(const std::string& path);
WallTime changed_at(const std::string& path);
// Time stamps are coarse: a file changed just now could change again and keep its signature.
bool is_settled(WallTime changed);

// Remembers the digests of files and the listings of folders for the length of a run. A large file's digest is also
// cached between runs, until its stat_signature() changes.
class FileDigests {
 public:
  explicit FileDigests(const Cache& cache) : cache_(cache) {}

  // Returns the digest of the file's contents, or zero if there is no such file.
  Digest digest(const std::string& path);
  // Returns a digest of where a folder and the links in it lead. GCC may list a system header by its resolved path.
  Digest links(const std::string& folder);
  bool exists(const std::string& folder, const std::string& name);
  // Returns true if the file has not changed since `time`, so that digest() matches what a program started then has
  // read.
  bool steady_since(const std::string& path, WallTime time);

 private:
  struct Known {
    Digest signature;
    Digest contents;
  };
  const Known& known(const std::string& path);

  const Cache& cache_;
  Memo<std::string, Known> files_;
  Memo<std::string, Digest> links_;
  Memo<std::string, std::set<std::string, std::less<>>> listings_;
};

}  // namespace warpcheck
