#pragma once

#include "model/config.hpp"
#include "model/toolkit.hpp"
#include "toolchain/build_cache.hpp"

namespace warpcheck {

// These functions throw a HostError if nvcc does not work. They cache nvcc's answers, so they seldom start it.
std::string toolkit_version(const fs::path& nvcc, const Cache& cache);
Toolkit inspect_toolkit(const fs::path& nvcc, const ToolkitRequest& request, BuildCache& builds);

}  // namespace warpcheck
