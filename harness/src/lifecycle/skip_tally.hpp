#pragma once

#include <map>
#include <string>
#include <vector>

#include "lifecycle/earlier_run.hpp"

namespace warpcheck {

// Finds the suites and GPUs that checked nothing, although no `requires` ruled them out. A test that cannot reach the
// GPU often skips itself, and the history stores such a skip like one of `requires`.
class SkipTally {
 public:
  struct Rules {
    bool is_spread = false;         // any card of a model stands for the others
    bool has_whole_suites = true;   // false if the part holds only some of each suite's tests
    bool wants_gpus = true;         // false if only the CPU was asked for
    bool fell_back_to_cpu = false;  // so a suite's lane on the CPU stands in for one on a GPU
  };

  SkipTally(const std::vector<Case>& cases, Rules rules) : finder_(cases), rules_(rules) {}

  void add(const Result& result);
  std::vector<std::string> gaps() const;

 private:
  struct Yield {
    bool has_verdict = false;
    std::string first_skip;  // a description; empty if no skip counts

    bool is_idle() const { return !has_verdict && !first_skip.empty(); }
  };

  CaseFinder finder_;
  Rules rules_;
  std::map<Slot, Yield> gpus_;
  std::map<LaneKey, Yield> suites_;  // the empty slot is for a suite as a whole
};

}  // namespace warpcheck
