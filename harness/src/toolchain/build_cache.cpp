#include "toolchain/build_cache.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "support/archive.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

// Most builds with a toolkit read the same headers, so the list is a separate cache entry that they share.
struct InputList {
  std::vector<std::string> files;
  std::vector<std::string> probed_names;  // header names tested with __has_include
};
WARPCHECK_ARCHIVED(InputList, files, probed_names)

struct BuildEntry {
  Digest input_list;
  Digest fingerprint;
  Cause failure = Cause::none;
  std::string log;
  std::map<std::string, Digest> files;
  bool compiler_crashed = false;
};
WARPCHECK_ARCHIVED(BuildEntry, input_list, fingerprint, failure, log, files, compiler_crashed)

// Raise the number when the layout of BuildEntry changes, so that entries in an older layout are never read.
Digest entry_key(const Recipe& recipe) { return Hasher().add("build entry 2").add(recipe.key).digest(); }

// The entry under this key holds the digest of each input. It is used only to log which input has changed.
Digest input_digests_key(const Digest& fingerprint) { return Hasher().add("input digests").add(fingerprint).digest(); }

std::string located(const Recipe& recipe, const std::string& path) {
  return path.starts_with('/') ? path : recipe.folder.native() + "/" + path;
}

std::vector<std::string> probed_names_in(const std::string& text) {
  static const RE2 probe(R"(__has_include\s*\(\s*[<"]([^>"]+))", RE2::Latin1);
  std::vector<std::string> names;
  re2::StringPiece rest(text);
  for (std::string name; RE2::FindAndConsume(&rest, probe, &name);) names.push_back(name);
  return names;
}

Product product_of(const Cache& cache, const Recipe& recipe, const BuildEntry& entry) {
  Product product{
      entry.failure, entry.log, {}, Hasher().add(recipe.key).add(entry.fingerprint).digest(), entry.compiler_crashed};
  for (const auto& [name, digest] : entry.files) product.files[name] = {digest, cache.path_of(digest)};
  return product;
}

// Hashes the contents of the inputs, and the location of every file that an #include could find in place of an input.
Digest fingerprint_of(const Recipe& recipe, const InputList& inputs, FileDigests& digests) {
  Hasher state;
  std::set<std::string> folders(recipe.include_folders.begin(), recipe.include_folders.end());
  std::set<std::string> names(inputs.probed_names.begin(), inputs.probed_names.end());
  for (const std::string& file : inputs.files) {
    state.add(digests.digest(located(recipe, file)));
    for (const std::string& folder : recipe.include_folders) {
      if (file.starts_with(folder + "/")) names.insert(file.substr(folder.size() + 1));
    }
    if (!file.starts_with('/')) names.insert(file);
    // #include "x" looks beside the including file first.
    const bool of_the_system =
        file.starts_with('/') && std::ranges::any_of(recipe.include_folders, [&](const std::string& folder) {
          return folder.starts_with("/usr/") && file.starts_with(folder);
        });
    if (!of_the_system) folders.insert(fs::path(file).parent_path());
  }
  for (const std::string& folder : folders) {
    const std::string place = located(recipe, folder);
    for (const std::string& name : names) {
      if (digests.exists(place, name)) state.add(folder).add(name);
    }
  }
  return state.digest();
}

}  // namespace

std::vector<std::string> BuildCache::probed_names(const Recipe& recipe, const std::vector<std::string>& files) {
  std::vector<std::string> names = probed_names_in(recipe.generated_text);
  for (const std::string& file : files) {
    const std::string path = located(recipe, file);
    const auto& own = probed_names_.get(path, [&] {
      static const RE2 library(R"(\.(a|so[.\d]*)$)", RE2::Latin1);  // may be huge
      return probed_names_in(RE2::PartialMatch(path, library) ? "" : try_read_file(path).value_or(""));
    });
    names.insert(names.end(), own.begin(), own.end());
  }
  return names;
}

std::optional<Digest> BuildCache::fingerprint(const Recipe& recipe, const Digest& input_list) {
  const Digest question = Hasher().add(input_list).add(recipe.folder.native()).add(recipe.include_folders).digest();
  return fingerprints_.get(question, [&]() -> std::optional<Digest> {
    auto stored = cache_.read(input_list);
    if (!stored) return std::nullopt;
    return fingerprint_of(recipe, unarchived<InputList>(std::move(*stored)), digests_);
  });
}

std::string BuildCache::describe_change(const Recipe& recipe, const Digest& input_list, const Digest& old_fingerprint) {
  auto list = cache_.read(input_list);
  auto before = cache_.read(input_digests_key(old_fingerprint));
  if (!list || !before) return "its inputs have changed, or their list was pruned";
  const std::vector<std::string> files = unarchived<InputList>(std::move(*list)).files;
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
  const auto entry = unarchived<BuildEntry>(std::move(*stored));
  if (fingerprint(recipe, entry.input_list) != entry.fingerprint) {
    if (is_verbose()) miss = describe_change(recipe, entry.input_list, entry.fingerprint);
    return std::nullopt;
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
  const bool repeatable = made.inputs && std::ranges::all_of(*made.inputs, steady);
  if (repeatable) {
    const InputList inputs{*made.inputs, probed_names(first, *made.inputs)};
    const std::string list = archived(inputs);
    entry.input_list = digest_of(list);
    if (!cache_.read(entry.input_list)) cache_.write(entry.input_list, list);
    const auto known = fingerprint(first, entry.input_list);
    entry.fingerprint = known ? *known : fingerprint_of(first, inputs, digests_);
    if (!cache_.touch(input_digests_key(entry.fingerprint))) {
      std::vector<Digest> contents;
      for (const std::string& file : inputs.files) contents.push_back(digests_.digest(located(first, file)));
      cache_.write(input_digests_key(entry.fingerprint), archived(contents));
    }
  } else {
    log_verbose("not cached",
                first.subject + (made.inputs ? ": an input changed during the build" : ": its inputs are not known"));
    entry.fingerprint = digest_of(random_hex(32));  // so that caches keyed on this product miss too
  }

  std::vector<Product> products;
  for (const Recipe* recipe : recipes) {
    if (repeatable) cache_.write(entry_key(*recipe), archived(entry));
    products.push_back(product_of(cache_, *recipe, entry));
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
