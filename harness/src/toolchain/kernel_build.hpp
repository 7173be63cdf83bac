#pragma once

#include "model/case.hpp"
#include "toolchain/compilers.hpp"

namespace warpcheck {

// The files of its product. `image` is a cubin or a fat binary. Separately compiled code also has its pieces, which
// the driver links where it must compile their PTX, and has no image if its target has no machine code.
inline constexpr std::string_view image_file = "image";
inline constexpr std::string_view piece_prefix = "piece-";
inline constexpr std::string_view device_runtime_file = "piece-runtime.a";

// Equal for cases that share a build under each toolkit and target.
Digest kernel_build_key(const Case& instance);

// Compiles the device code of a kernel case or a build-only case.
Product build_kernels(const Case& instance, const Toolkit& toolkit, const Target& target, Compilers& compilers);

}  // namespace warpcheck
