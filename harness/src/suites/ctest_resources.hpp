#pragma once

#include "suites/crowd.hpp"
#include "toolchain/external/ctest_list.hpp"

// What a CMake project declares about running its tests side by side.
namespace warpcheck {

std::vector<TestGroup> groups_of(const std::vector<CmakeTest>& tests);

// Returns a file for --resource-spec-file, or an empty string if the tests ask for no GPU or for more than GPUs.
std::string resource_spec_for(const std::vector<CmakeTest>& tests, std::size_t gpus);

}  // namespace warpcheck
