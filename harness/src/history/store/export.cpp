#include "history/store/export.hpp"

#include "history/record/record.hpp"

namespace warpcheck {

void export_run(const LaneHistory& history, RunIndex run, const std::function<void(std::string_view)>& write) {
  const StoredRun& stored = history.runs()[run];
  std::vector<RunPart> parts = parts_of(history.database(), stored);
  for (RunPart& part : parts) {
    part.label = stored.label;
    part.revision = stored.revision;
    RunPart start = part;
    start.state = RunState::running;
    write(record_line(start));
  }
  for (const LaneSample& sample : history.samples_in(run, history.chosen_lanes(), SampleColumns::all)) {
    write(record_line(history.result_of(sample)));
  }
  for (const RunPart& part : parts) write(record_line(part));
}

}  // namespace warpcheck
