#pragma once

#include "kit/sandbox.hpp"

namespace warpcheck::kit {

// The cases that stray from their buffers or read what nothing set, and a few sound ones beside them.
fs::path wrong_kernels();

// Runs them on this device, and expects the right verdict of each, with the memory that is to blame.
void expect_wrong_kernels_caught(const Sandbox& sandbox, const std::string& device);

}  // namespace warpcheck::kit
