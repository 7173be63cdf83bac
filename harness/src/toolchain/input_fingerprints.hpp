#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "support/archive.hpp"
#include "support/cache.hpp"
#include "support/memo.hpp"
#include "toolchain/file_digests.hpp"

namespace warpcheck {

struct Recipe;

// Some of the files that a build read.
struct InputList {
  std::vector<std::string> files;
  std::vector<std::string> probed_names;  // header names tested with __has_include
};

WARPCHECK_ARCHIVED(InputList, files, probed_names)

// Most builds with a toolkit read the same hundreds of headers. That list is a cache entry of its own, so that a run
// fingerprints it once, however many cases there are.
struct BuildInputs {
  Digest shared_list;
  InputList own;
};

WARPCHECK_ARCHIVED(BuildInputs, shared_list, own)

// Tells whether the files that a build read are still what a compiler would find.
class InputFingerprints {
 public:
  InputFingerprints(const Cache& cache, FileDigests& digests) : cache_(cache), digests_(digests) {}

  // Returns nullopt if one of the files embeds others.
  std::optional<BuildInputs> store(const Recipe& recipe, const std::vector<std::string>& files);
  // Hashes the contents of the inputs, and the location of every file that an #include could find in place of an input.
  // Returns nullopt if the shared list is no longer in the cache.
  std::optional<Digest> fingerprint(const Recipe& recipe, const BuildInputs& inputs);
  std::vector<std::string> files_of(const BuildInputs& inputs) const;

 private:
  struct Summary {
    Digest contents;
    std::set<std::string> names;    // by which an #include may have asked for the files
    std::set<std::string> folders;  // that an #include in one of the files searches first
  };
  Summary summarise(const Recipe& recipe, const InputList& list);
  Digest names_present(const std::string& folder, const Summary& summary);

  const Cache& cache_;
  FileDigests& digests_;
  Memo<Digest, Summary> shared_summaries_;
  Memo<std::pair<const Summary*, std::string>, Digest> shared_names_present_;
  Memo<std::string, std::optional<std::vector<std::string>>> probed_names_;  // nullopt for a file that embeds others
};

// Returns whether the source has the assembler read files, which no compiler lists among its inputs.
bool embeds_files(std::string_view source);

// Returns the path as seen from any folder.
std::string located(const Recipe& recipe, const std::string& path);

}  // namespace warpcheck
