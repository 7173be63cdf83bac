#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/result.hpp"

namespace warpcheck {

// "fail/mismatch"
std::string verdict_words(const Result& result);

// How a run was started, as far as repeating a lane of it needs.
struct Rerun {
  std::vector<std::string> flags;
  // By instance, for those that their name would not find: "tests/scale.yaml[n=1]".
  std::map<std::string, std::string> paths;
};

// A shell-quoted command that runs the lane again on any machine with that kind of GPU.
std::string command_to_rerun(const Result& result, const Rerun& rerun = {});

}  // namespace warpcheck
