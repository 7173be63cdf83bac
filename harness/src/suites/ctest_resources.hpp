#pragma once

#include "suites/crowd.hpp"
#include "toolchain/external/ctest_list.hpp"

// What a CMake project declares about running its tests side by side.
namespace warpcheck {

std::vector<TestGroup> groups_of(const std::vector<CmakeTest>& tests);

inline bool is_script_of_rapids(std::string_view word) { return word.ends_with("run_gpu_test.cmake"); }

// Returns a file for --resource-spec-file, or an empty string unless the tests ask only for hundredths of GPUs.
std::string resource_spec_for(const std::vector<CmakeTest>& tests, std::size_t gpus, bool has_own_spec);

// This is from H100 and H200 cards, while other processes wait.
inline constexpr double seconds_a_context = 0.21;

// The driver starts contexts one by one, and gets slower the more processes wait for it. Returns how many of these
// tests should therefore run at once.
unsigned processes_that_keep_the_driver_busy(const CasePast& past);

}  // namespace warpcheck
