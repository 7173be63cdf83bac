#pragma once

#include <cstdint>
#include <map>

#include "history/store/database.hpp"
#include "model/run_part.hpp"

namespace warpcheck {

// The `command` of a stand-in part that marks an imported record as cut off. The part's `plan_hash` identifies the
// record.
inline constexpr std::string_view cut_off_command = "import";

// The `command` of a part that an export of only some results adds. It counts all the results of the run.
inline constexpr std::string_view excerpt_command = "export";

// Returns whether `a` and `b` describe the same share of a run. One host may run several shares, each with its own GPUs
// or cases.
bool is_same_share(const RunPart& a, const RunPart& b);

// Returns the run's parts, keyed by row id.
std::map<std::int64_t, RunPart> stored_parts(const HistoryDatabase& database, std::int64_t run);

// Stores the part, replacing any stored part that describes the same share.
void store_part(const HistoryDatabase& database, std::int64_t run, const RunPart& part);
void drop_part(const HistoryDatabase& database, std::int64_t run, const RunPart& part);

}  // namespace warpcheck
