#pragma once

#include <algorithm>
#include <cmath>

#include "model/test_past.hpp"
#include "suites/memory_gauge.hpp"

namespace warpcheck {

// How many tests may share the GPU.
struct Crowd {
  unsigned width = 0;              // 0 leaves it to the command's own flags
  bool may_be_narrower = false;    // if the framework would be quicker for it
  const CasePast* past = nullptr;  // this and the gauge are set if the width is above 1
  const MemoryGauge* gauge = nullptr;

  // Returns how many of the `width` places the test takes.
  unsigned places_of(const std::string& test) const {
    return std::clamp(static_cast<unsigned>(std::ceil(std::min(past->of(test).gpu_share, 1.0) * width)), 1U, width);
  }
};

// Tests that must run in one place, because one reads what another has written.
struct TestGroup {
  std::vector<std::string> tests;  // sorted; empty for a suite that can only run as a whole
  std::string lock;                // the property by which they ask for something of the host's, in words
};

}  // namespace warpcheck
