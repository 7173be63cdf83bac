#include "toolchain/build_cache.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/archive.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

struct BuildEntry {
  BuildInputs inputs;
  Digest fingerprint;
  Cause failure = Cause::none;
  std::string log;
  std::map<std::string, Digest> files;
  bool compiler_crashed = false;
};
WARPCHECK_ARCHIVED(BuildEntry, inputs, fingerprint, failure, log, files, compiler_crashed)

// Raise the number when the layout of BuildEntry or the rules for keeping one change, so that no older entry is read.
Digest entry_key(const Recipe& recipe) { return Hasher().add("build entry 4").add(recipe.key).digest(); }

// An entry is also kept under this key, so that going back to an earlier version of a file compiles nothing.
Digest version_key(const Recipe& recipe, const Digest& fingerprint) {
  return Hasher().add(entry_key(recipe)).add(fingerprint).digest();
}

// The entry under this key holds the digest of each input. It is used only to log which input has changed.
Digest input_digests_key(const Digest& fingerprint) { return Hasher().add("input digests").add(fingerprint).digest(); }

Product product_of(const Cache& cache, const Recipe& recipe, const BuildEntry& entry) {
  Product product{
      entry.failure, entry.log, {}, Hasher().add(recipe.key).add(entry.fingerprint).digest(), entry.compiler_crashed};
  for (const auto& [name, digest] : entry.files) product.files[name] = {digest, cache.path_of(digest)};
  return product;
}

}  // namespace

std::string BuildCache::describe_change(const Recipe& recipe, const BuildInputs& inputs,
                                        const Digest& old_fingerprint) {
  auto before = cache_.read(input_digests_key(old_fingerprint));
  if (!before || !cache_.touch(inputs.shared_list)) return "its inputs have changed, or their list was pruned";
  const std::vector<std::string> files = fingerprints_.files_of(inputs);
  const auto contents = unarchived<std::vector<Digest>>(std::move(*before));
  std::vector<std::string> changed;
  for (std::size_t n = 0; n < std::min(files.size(), contents.size()); ++n) {
    if (digests_.digest(located(recipe, files[n])) != contents[n]) changed.push_back(files[n]);
  }
  if (changed.empty()) return "a header has come or gone on its search path";
  return fmt::format("{} changed", shorten(join(changed, ", "), 400));
}

std::optional<Product> BuildCache::look_up(const Recipe& recipe, std::string& miss) {
  auto stored = cache_.read(entry_key(recipe));
  if (!stored) {
    miss = "no build with this source, these flags and this compiler is in the cache";
    return std::nullopt;
  }
  auto entry = unarchived<BuildEntry>(std::move(*stored));
  if (const auto now = fingerprints_.fingerprint(recipe, entry.inputs); now != entry.fingerprint) {
    if (!now || !(stored = cache_.read(version_key(recipe, *now)))) {
      if (is_verbose()) miss = describe_change(recipe, entry.inputs, entry.fingerprint);
      return std::nullopt;
    }
    entry = unarchived<BuildEntry>(std::move(*stored));
  }
  for (const auto& file : entry.files) {
    if (sound_blobs_.get(file.second, [&] { return has_blob(cache_, file.second); })) continue;
    miss = fmt::format("its {} was pruned or is damaged", file.first);
    return std::nullopt;
  }
  return product_of(cache_, recipe, entry);
}

std::optional<Product> BuildCache::find(const Recipe& recipe) {
  std::string miss;
  auto product = look_up(recipe, miss);
  if (!product) log_verbose("cache miss", recipe.subject + ": " + miss);
  return product;
}

std::vector<Product> BuildCache::store(const std::vector<const Recipe*>& recipes, const BuildOutput& made,
                                       WallTime started) {
  const Recipe& first = *recipes.at(0);
  BuildEntry entry{.failure = made.failure, .log = made.log, .compiler_crashed = made.compiler_crashed};
  for (const auto& [name, contents] : made.files) entry.files[name] = keep_blob(cache_, contents).digest;

  const auto steady = [&](const std::string& file) { return digests_.steady_since(located(first, file), started); };
  const std::optional<BuildInputs> inputs = made.inputs ? fingerprints_.store(first, *made.inputs) : std::nullopt;
  const bool repeatable = inputs && std::ranges::all_of(*made.inputs, steady);
  if (repeatable) {
    entry.inputs = *inputs;
    // If the list was pruned at this very moment, the entry gets a fingerprint that never matches.
    entry.fingerprint = fingerprints_.fingerprint(first, entry.inputs).value_or(digest_of(random_hex(32)));
    if (!cache_.touch(input_digests_key(entry.fingerprint))) {
      std::vector<Digest> contents;
      for (const std::string& file : fingerprints_.files_of(entry.inputs))
        contents.push_back(digests_.digest(located(first, file)));
      cache_.write(input_digests_key(entry.fingerprint), archived(contents));
    }
  } else {
    log_verbose("not cached",
                first.subject + (inputs ? ": an input changed during the build" : ": its inputs are not known"));
    entry.fingerprint = digest_of(random_hex(32));  // so that caches keyed on this product miss too
  }

  std::vector<Product> products;
  for (const Recipe* recipe : recipes) {
    if (repeatable) {
      const auto stored = archived(entry);
      cache_.write(entry_key(*recipe), stored);
      cache_.write(version_key(*recipe, entry.fingerprint), stored);
    }
    products.push_back(product_of(cache_, *recipe, entry));
    products.back().compiler_hung = made.compiler_hung;
  }
  return products;
}

Product BuildCache::find_or_build(const Recipe& recipe, const std::function<BuildOutput()>& build) {
  if (std::string miss; auto product = look_up(recipe, miss)) return std::move(*product);
  const Cache::Lock lock = cache_.lock(recipe.key);
  if (auto product = find(recipe)) return std::move(*product);
  const WallTime started = WallTime::clock::now();
  return std::move(store({&recipe}, build(), started)[0]);
}

}  // namespace warpcheck
