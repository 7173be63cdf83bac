// Finds the files that a case reads, without running a compiler. They are used for case_hash and for bundles; the build
// cache gets its own list from nvcc.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "model/case.hpp"
#include "support/hash.hpp"
#include "support/memo.hpp"

namespace warpcheck {

struct Include {
  std::string name;
  bool quoted;
};

// Remembers each file's includes and digest, so that cases which share a file do not read it again. It is thread-safe.
class FileIndex {
 public:
  // Returns the files in an order that does not depend on the case's location.
  std::vector<std::filesystem::path> own_files(const Case& instance);
  MacroNames compiler_macros(const Sources& sources, const std::filesystem::path& folder);
  Digest digest(const std::filesystem::path& file);

 private:
  void add_sources(const Sources& sources, const std::filesystem::path& folder,
                   std::vector<std::filesystem::path>& files);
  const std::vector<Include>& includes(const std::filesystem::path& file);

  Memo<std::string, Digest> digests_;
  Memo<std::string, std::vector<Include>> includes_;
  Memo<std::string, MacroNames> macros_;
  Memo<Digest, std::vector<std::filesystem::path>> closures_;
};

}  // namespace warpcheck
