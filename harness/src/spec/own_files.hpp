// The files that a case reads, found without a compiler. They feed case_hash and bundles; the build cache asks nvcc.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "model/case.hpp"
#include "support/hash.hpp"

namespace warpcheck {

struct Include {
  std::string name;
  bool quoted;
};

// Reads each file once, however many cases use it. Threads may share one.
class FileIndex {
 public:
  // In an order that does not depend on where the case is.
  std::vector<std::filesystem::path> own_files(const Case& instance);
  Digest digest(const std::filesystem::path& file);

 private:
  void add_sources(const Sources& sources, const std::filesystem::path& folder,
                   std::vector<std::filesystem::path>& files);
  const std::vector<Include>& includes(const std::filesystem::path& file);

  std::mutex mutex_;
  std::map<std::string, Digest> digests_;
  std::map<std::string, std::vector<Include>> includes_;
  std::map<Digest, std::vector<std::filesystem::path>> closures_;
};

}  // namespace warpcheck
