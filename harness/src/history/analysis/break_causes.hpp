#pragma once

#include "history/analysis/case_faults.hpp"

namespace warpcheck {

// Dates a steady fault, and adds the commit and the packages that came with it to its explanations. Each explains the
// fault by itself if nothing has passed with it, and else together with what tells the failures from those passes.
// `passes` are the latest results of the case's other lanes.
void weigh_the_break(const LaneHistory& history, std::vector<LaneSample> passes, CaseFault& fault);

}  // namespace warpcheck
