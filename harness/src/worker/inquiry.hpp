#pragma once

#include <functional>

#include "worker/pass_inspection.hpp"

namespace warpcheck {

using PassRunner = std::function<PassInspection(const PassSetup&, Scrutiny)>;

// Finds out what is behind a pass that failed, or behind outputs that changed from one pass to the next. It runs
// further passes that differ only in their poison, of which there are `poisons`. Returns no verdict if `suspect` did
// not fail and the outputs merely vary by chance, as a sum by floating-point atomics does.
VerdictList inquire(const std::vector<Datum>& data, const PassInspection& suspect, std::size_t poisons,
                    const PassRunner& run);

}  // namespace warpcheck
