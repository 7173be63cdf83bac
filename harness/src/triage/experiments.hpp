#pragma once

#include <functional>
#include <vector>

#include "triage/laboratory.hpp"
#include "triage/trial.hpp"

namespace warpcheck {

// Runs each experiment that bears on the failure, and shows it as it ends. The suspect's result becomes the one that
// its lane gives here, if that fails too.
std::vector<Trial> run_experiments(Suspect& suspect, Laboratory& laboratory,
                                   const std::function<void(const Trial&)>& show);

}  // namespace warpcheck
