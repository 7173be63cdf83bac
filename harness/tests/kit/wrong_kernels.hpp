#pragma once

#include "kit/sandbox.hpp"

namespace warpcheck::kit {

// Runs cases that stray from their buffers or read what nothing set, and a few sound ones, on this device.
// Expects the right verdict of each, with the memory that is to blame.
Rows expect_wrong_kernels_caught(const Sandbox& sandbox, const std::string& device);

}  // namespace warpcheck::kit
