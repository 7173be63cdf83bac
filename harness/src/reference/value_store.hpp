#pragma once

#include <functional>
#include <vector>

#include "model/datum.hpp"
#include "model/result.hpp"
#include "support/cache.hpp"

namespace warpcheck {

struct ComputedValues {
  Verdict verdict;
  std::vector<ValueSource> sources;  // empty unless the verdict is a pass
};

// Computes the values: writes files of packed values inside `folder`, and appends their paths to `files`.
using ValueMaker = std::function<Verdict(const fs::path& folder, std::vector<fs::path>& files)>;

// Returns the values cached under `key`, calling `make` if they are missing or damaged. Small values are returned in
// memory, and large values as files in the cache.
ComputedValues cached_values(const Cache& cache, const Digest& key, std::string_view subject, const ValueMaker& make);

}  // namespace warpcheck
