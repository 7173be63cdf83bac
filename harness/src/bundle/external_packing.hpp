#pragma once

#include "model/case.hpp"
#include "toolchain/compilers.hpp"
#include "toolchain/external/external_build.hpp"

namespace warpcheck {

// These functions throw an InputError for whatever would not work on a host without the project.

void require_portable_command(const Case& instance);

// Returns the product of a project's build with all that its tests need, so that it runs at any path. It refers to the
// files of `build`, which must stay open until they have been read.
Product packed_external_build(Product product, const ExternalBuild& build, const Case& instance,
                              const Compilers& compilers);

}  // namespace warpcheck
