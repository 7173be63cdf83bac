#include "reference/value_store.hpp"

#include <algorithm>

#include "support/archive.hpp"
#include "support/log.hpp"
#include "toolchain/product.hpp"

namespace warpcheck {
namespace {

constexpr std::uint64_t largest_inline_values = 16 << 10;

struct StoredValues {
  std::string literals;
  std::optional<Digest> blob;
};
WARPCHECK_ARCHIVED(StoredValues, literals, blob)

ComputedValues sources_of(const Cache& cache, std::vector<StoredValues> stored) {
  ComputedValues values{Verdict::pass()};
  for (StoredValues& item : stored) {
    values.sources.push_back(
        item.blob ? ValueSource{.kind = ValueSource::Kind::stored, .file = cache.path_of(*item.blob)}
                  : ValueSource{.kind = ValueSource::Kind::values, .literals = std::move(item.literals)});
  }
  return values;
}

std::optional<ComputedValues> find_values(const Cache& cache, const Digest& key) {
  auto entry = cache.read(key);
  if (!entry) return std::nullopt;
  auto stored = unarchived<std::vector<StoredValues>>(std::move(*entry));
  const auto is_sound = [&](const StoredValues& item) { return !item.blob || has_blob(cache, *item.blob); };
  if (!std::ranges::all_of(stored, is_sound)) return std::nullopt;
  return sources_of(cache, std::move(stored));
}

StoredValues store_values(const Cache& cache, const fs::path& file) {
  if (fs::file_size(file) <= largest_inline_values) return {read_file(file), {}};
  const Digest digest = digest_of_file(file);
  make_folders(cache.path_of(digest).parent_path());
  fs::rename(file, cache.path_of(digest));
  return {{}, digest};
}

}  // namespace

ComputedValues cached_values(const Cache& cache, const Digest& key, std::string_view subject, const ValueMaker& make) {
  if (auto values = find_values(cache, key)) return std::move(*values);
  const Cache::Lock lock = cache.lock(key);
  if (auto values = find_values(cache, key)) return std::move(*values);

  log_verbose("cache miss", std::string(subject) + ": none were computed from this code and these inputs");
  // The folder is inside the cache, so that a large file can be moved into place by renaming it.
  const TempFolder folder(cache.path_of(key).parent_path());
  std::vector<fs::path> files;
  if (Verdict verdict = make(folder.path(), files); !verdict.passed()) return {std::move(verdict), {}};
  std::vector<StoredValues> stored(files.size());
  std::ranges::transform(files, stored.begin(), [&](const fs::path& file) { return store_values(cache, file); });
  cache.write(key, archived(stored));
  return sources_of(cache, std::move(stored));
}

}  // namespace warpcheck
