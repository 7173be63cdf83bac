#pragma once

#include <functional>
#include <vector>

#include "triage/laboratory.hpp"
#include "triage/trial.hpp"

namespace warpcheck {

// Whether the history may answer an experiment, and a project's rebuild be left out when it could not change the
// verdict.
enum class Shortcuts { take, avoid };

// Runs each experiment that is relevant to the failure, and passes each trial to `show` as it ends. If the lane fails
// again on this machine, the new result replaces `suspect.result`.
std::vector<Trial> run_experiments(Suspect& suspect, Laboratory& laboratory, Shortcuts shortcuts,
                                   const std::function<void(const Trial&)>& show);

}  // namespace warpcheck
