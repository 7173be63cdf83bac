#pragma once

#include "history/analysis/changes.hpp"
#include "history/analysis/side.hpp"
#include "model/acceptance.hpp"

namespace warpcheck {

// A label's standard is all that its runs have checked, with the most GPUs and at the best steady speed that they have
// had, since each of those was last accepted. It is never stored, but follows from the results.

// How much of a run is judged, while other shards or jobs may be still to come.
enum class Share { whole, one_job, some_tests };

// Returns where these lanes and the GPUs of a run are below the standard of the `earlier` runs, newest first.
std::vector<LaneChange> shortfalls_of(const LaneHistory& history, const std::vector<LaneIndex>& lanes, RunIndex run,
                                      std::span<const RunIndex> earlier, const Acceptances& accepted,
                                      Share share = Share::whole);

// Returns where each label is below its standard now. A narrowed run answers only for what it was asked to check.
std::vector<LaneChange> open_shortfalls(const LaneHistory& history, const Acceptances& accepted);

// Returns that run and the ones before it with its label, newest first. Builds and runs are kept apart.
std::vector<RunIndex> runs_like(const LaneHistory& history, RunIndex run);

}  // namespace warpcheck
