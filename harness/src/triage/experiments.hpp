#pragma once

#include <functional>
#include <vector>

#include "triage/laboratory.hpp"
#include "triage/trial.hpp"

namespace warpcheck {

// Runs each experiment that is relevant to the failure, and passes each trial to `show` as it ends. If the lane fails
// again on this machine, the new result replaces `suspect.result`.
std::vector<Trial> run_experiments(Suspect& suspect, Laboratory& laboratory,
                                   const std::function<void(const Trial&)>& show);

}  // namespace warpcheck
