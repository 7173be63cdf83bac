#pragma once

#include <functional>
#include <vector>

#include "model/datum.hpp"
#include "model/result.hpp"
#include "support/cache.hpp"

namespace warpcheck {

struct ComputedValues {
  Verdict verdict;
  std::vector<ValueSource> sources;  // if it passed
};

// Writes a file of packed values at each path that it adds, all within the folder.
using ValueMaker = std::function<Verdict(const fs::path& folder, std::vector<fs::path>& files)>;

// The values under this key, made if the cache lacks them or they are damaged. Small ones come in memory.
ComputedValues cached_values(const Cache& cache, const Digest& key, std::string_view subject, const ValueMaker& make);

}  // namespace warpcheck
