#pragma once

#include "model/case.hpp"
#include "toolchain/compilers.hpp"

namespace warpcheck {

// The names of the files in a product of build_kernels(). `image` is a cubin or a fat binary. A separately compiled
// product also has its pieces, which the driver links when it must compile their PTX. Such a product has no image if
// its target has no machine code.
inline constexpr std::string_view image_file = "image";
inline constexpr std::string_view piece_prefix = "piece-";
inline constexpr std::string_view device_runtime_file = "piece-runtime.a";

// Returns a key that is equal for cases that can share a build, given the same toolkit and target.
Digest kernel_build_key(const Case& instance);

// Compiles the device code of a kernel case or a build-only case.
Product build_kernels(const Case& instance, const Toolkit& toolkit, const Target& target, Compilers& compilers);

}  // namespace warpcheck
