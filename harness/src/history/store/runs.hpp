#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "history/record/result_fields.hpp"
#include "history/store/database.hpp"
#include "model/lane_key.hpp"
#include "model/run_part.hpp"

namespace warpcheck {

struct StatusCounts {
  std::array<std::uint64_t, all_statuses.size()> counts{};

  std::uint64_t& operator[](Status status) { return counts[id_of(status)]; }
  std::uint64_t operator[](Status status) const { return counts[id_of(status)]; }
  std::uint64_t total() const;
  // "1,200 pass, 3 fail"
  std::string text() const;
};

struct StoredRun {
  std::int64_t id = 0;
  std::string name;
  std::string started;
  std::string label;
  std::string revision;
  RunState state = RunState::complete;
  StatusCounts counts;
  std::string sorted_as;    // `started`, unless that was before the start of a run that had already been placed
  bool only_built = false;  // it came from `build`, where `built` is success
  bool has_chosen_tests = false;
  CommitPlace commit;
  bool is_aside = false;  // see mark_runs_aside()
  RunLinks links;         // only http and https, since a record may come from anywhere
};

// Returns the runs, oldest first. Runs that started in the same second are in the order in which they were stored.
std::vector<StoredRun> stored_runs(const HistoryDatabase& database);

// `wanted` is a run's name, a unique prefix of a name, or `latest`. Anything else throws an InputError.
const StoredRun& find_run(std::span<const StoredRun> runs, std::string_view wanted);
StoredRun find_run(const HistoryDatabase& database, std::string_view wanted);

// Returns the run's parts, sorted by host. A run that was imported from result lines alone has no parts.
std::vector<RunPart> parts_of(const HistoryDatabase& database, const StoredRun& run);

// Returns whether the run was stopped or is still going, or the history lacks some of its results.
bool is_cut_short(const HistoryDatabase& database, const StoredRun& run);

// Reads a row of the view `keyed_results`. StoredOutputs gives the `output`.
Result result_in(const SqlStatement& row);
void for_each_result(const HistoryDatabase& database, const StoredRun& run,
                     const std::function<void(const Result&)>& visit);

// How many of a run's results are alike in all these fields.
struct ResultGroup {
  Slot slot;
  std::string host;
  std::string device_name;
  Status status = Status::error;
  Cause cause = Cause::none;
  std::uint64_t count = 0;
};
std::vector<ResultGroup> result_groups(const HistoryDatabase& database, std::int64_t run);

// Returns how many of the results that the part wrote are not among the groups.
std::uint64_t missing_results(const RunPart& part, const std::vector<ResultGroup>& groups);

}  // namespace warpcheck
