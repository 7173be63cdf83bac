#pragma once

#include <vector>

#include "model/case.hpp"
#include "model/config.hpp"
#include "support/files.hpp"

namespace warpcheck {

// Throws an InputError if writing one of these files would destroy something that warpcheck reads or keeps, or another
// of them. Empty paths are passed over.
void refuse_to_overwrite(const std::vector<fs::path>& outputs, const Config& config,
                         const std::vector<Case>& cases = {});

}  // namespace warpcheck
