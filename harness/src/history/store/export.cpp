#include "history/store/export.hpp"

#include <algorithm>

#include "history/record/record.hpp"
#include "history/store/stored_outputs.hpp"
#include "history/store/stored_parts.hpp"

namespace warpcheck {

void export_run(const LaneHistory& history, RunIndex run, const std::function<void(std::string_view)>& write) {
  const StoredRun& stored = history.runs()[run];
  std::vector<RunPart> parts = parts_of(history.database(), stored);
  const std::vector<LaneSample> samples = history.samples_in(run, history.chosen_lanes(), SampleColumns::all);
  if (samples.size() < stored.counts.total() && std::ranges::count(parts, excerpt_command, &RunPart::command) == 0) {
    RunPart& excerpt = parts.emplace_back(RunPart{.run = stored.name,
                                                  .started = stored.started,
                                                  .command = std::string(excerpt_command),
                                                  .state = RunState::complete});
    for (const ResultGroup& group : result_groups(history.database(), stored.id))
      excerpt.results[group.slot.place().text()] += group.count;
  }
  for (RunPart& part : parts) {
    part.label = stored.label;
    part.revision = stored.revision;
    RunPart start = part;
    start.state = RunState::running;
    write(record_line(start));
  }
  StoredOutputs outputs(history.database());
  for (const LaneSample& sample : samples) {
    Result result = history.result_of(sample);
    result.output = outputs.of(result);
    write(record_line(result));
  }
  for (const RunPart& part : parts) write(record_line(part));
}

}  // namespace warpcheck
