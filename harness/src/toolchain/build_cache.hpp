#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "toolchain/file_digests.hpp"
#include "toolchain/input_fingerprints.hpp"
#include "toolchain/product.hpp"

namespace warpcheck {

// Describes a build by everything that is known before the compiler runs.
struct Recipe {
  Digest key;       // of the compiler's identity, the flags and the generated text
  fs::path folder;  // where the compiler runs; relative paths start here
  std::vector<std::string> include_folders;
  std::string generated_text;  // source text that exists only in a temporary file
  std::string subject;         // for the log: "the kernels of math/sin for sm_90 with toolkit 13.0"
};

// The outcome of running the compiler for a Recipe.
struct BuildOutput {
  Cause failure = Cause::none;
  std::string log;
  std::map<std::string, std::string> files;  // contents by name
  // The files that the compiler read, or would have read had they existed. Without this list the build is not cached.
  std::optional<std::vector<std::string>> inputs;
  bool compiler_crashed = false;
  bool compiler_hung = false;
};

// Caches the products of builds. A product is reused while every file that its build read is unchanged and no new
// header shadows one of those files.
class BuildCache {
 public:
  explicit BuildCache(const Cache& cache) : cache_(cache), digests_(cache) {}

  Product find_or_build(const Recipe& recipe, const std::function<BuildOutput()>& build);

  // find() and store() are the two halves of find_or_build(). Use them when one compiler run serves several recipes
  // that differ only in their keys.
  std::optional<Product> find(const Recipe& recipe);
  std::vector<Product> store(const std::vector<const Recipe*>& recipes, const BuildOutput& made, WallTime started);

  const Cache& cache() const { return cache_; }
  FileDigests& digests() { return digests_; }

 private:
  // Sets `miss` to the reason if there is no product.
  std::optional<Product> look_up(const Recipe& recipe, std::string& miss);
  std::string describe_change(const Recipe& recipe, const BuildInputs& inputs, const Digest& old_fingerprint);

  const Cache& cache_;
  FileDigests digests_;
  InputFingerprints fingerprints_{cache_, digests_};
  Memo<Digest, bool> sound_blobs_;
};

}  // namespace warpcheck
