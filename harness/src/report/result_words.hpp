#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/result.hpp"

namespace warpcheck {

// "fail/mismatch"
std::string verdict_words(const Result& result);

// Returns the one line of a detail that best says what went wrong, such as a test's failed assertion.
std::string headline_of(std::string_view detail);

// The parts of a run's command line that are needed to repeat one of its lanes.
struct Rerun {
  std::vector<std::string> flags;
  // Maps each instance that cannot be found by name to its path, such as "tests/scale.yaml[n=1]".
  std::map<std::string, std::string> paths;
  std::vector<std::string> earlier_tests;  // of the lane's suite, which must run too
};

// A shell-quoted command that runs the lane again on any machine with that kind of GPU.
std::string command_to_rerun(const Result& result, const Rerun& rerun = {});

}  // namespace warpcheck
