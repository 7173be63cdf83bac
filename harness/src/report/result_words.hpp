#pragma once

#include <string>

#include "model/result.hpp"

namespace warpcheck {

// "fail/mismatch"
std::string verdict_words(const Result& result);

// A shell-quoted command that runs the lane again on any machine with that kind of GPU.
std::string command_to_rerun(const Result& result);

}  // namespace warpcheck
