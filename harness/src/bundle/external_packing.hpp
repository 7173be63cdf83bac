#pragma once

#include "model/case.hpp"
#include "model/toolkit.hpp"
#include "support/cache.hpp"
#include "toolchain/product.hpp"

namespace warpcheck {

// These functions throw an InputError for whatever would not work on a host without the project.

void require_portable_command(const Case& instance);

// Returns the product of an external build with all that its tests need, so that it runs at any path.
Product packed_external_build(Product product, const Case& instance, const Toolkit& toolkit, const Cache& cache);

}  // namespace warpcheck
