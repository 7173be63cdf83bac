#include "history/analysis/merged_baseline.hpp"

#include <optional>

#include "history/analysis/instances_run.hpp"

namespace warpcheck {

MergedBaseline::MergedBaseline(const LaneHistory& history, const std::vector<RunIndex>& runs, RunIndex judged,
                               LeftOut always_left_out)
    : left_out(history.lanes().size()) {
  std::vector<std::optional<LaneSample>> newest(history.lanes().size());
  std::vector<bool> is_wanted(newest.size());
  InstancesRun newer(history);
  for (const RunIndex run : runs) {
    const StoredRun& stored = history.runs()[run];
    const LeftOut beside = always_left_out | left_out_beside(history.database(), history.runs()[judged], stored);
    // A trial on other cases or toolkits, some runs ago, adds no lane that must be there now.
    const bool adds_lanes =
        run == runs.front() || !left_out_beside(history.database(), stored, history.runs()[judged]).any();
    const std::vector<LaneSample> own = history.samples_in(run, history.chosen_lanes(), SampleColumns::all);
    for (const LaneSample& sample : own) {
      std::optional<LaneSample>& kept = newest[sample.lane];
      if (!kept && newer.have_replaced(sample)) continue;
      if (!kept || (!is_checked(kept->status) && is_checked(sample.status))) kept = sample;
      if (!adds_lanes) continue;
      is_wanted[sample.lane] = true;
      left_out[sample.lane] = beside;
    }
    for (std::size_t n = 0; run != runs.back() && n < own.size(); ++n) newer.add(own[n]);
  }
  for (std::optional<LaneSample>& sample : newest) {
    if (sample && is_wanted[sample->lane]) samples.push_back(std::move(*sample));
  }
}

}  // namespace warpcheck
