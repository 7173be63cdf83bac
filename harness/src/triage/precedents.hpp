#pragma once

#include <set>
#include <string>
#include <vector>

#include "plan/workload.hpp"
#include "triage/trial.hpp"

// What the history already says about a failure.
namespace warpcheck {

// Returns the experiments that earlier runs have made: the last pass before the failure, and the results with another
// card, driver or toolkit since the failure began. The failure's `run` is empty if it is not from the history.
std::vector<Trial> precedents_of(const Result& failure, const Case& instance, const Workload& workload);

// Returns the tests of the failure's suite that ran in its slot and its run, which may have been one share of them.
std::set<std::string> tests_run_with(const Result& failure, const Workload& workload);

}  // namespace warpcheck
