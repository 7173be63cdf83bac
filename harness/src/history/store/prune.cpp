#include "history/store/prune.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "support/timestamp.hpp"

namespace warpcheck {
namespace {

constexpr const char* drop_unused_rows =
    "DELETE FROM lanes WHERE NOT EXISTS (SELECT 1 FROM run_rows CROSS JOIN result_rows "
    "WHERE run_rows.id BETWEEN lowest_run AND highest_run AND run = run_rows.id AND lane = lanes.id);"
    "DELETE FROM environments WHERE id NOT IN (SELECT environment FROM result_groups);"
    "DELETE FROM cases WHERE id NOT IN (SELECT case_id FROM lanes);"
    "DELETE FROM slots WHERE id NOT IN (SELECT slot FROM lanes);"
    "WITH used AS MATERIALIZED (SELECT DISTINCT cause, case_hash, code_hash, detail, gpus FROM result_rows) "
    "DELETE FROM texts WHERE id IN (SELECT id FROM texts EXCEPT SELECT cause FROM used EXCEPT SELECT case_hash FROM "
    "used "
    "EXCEPT SELECT code_hash FROM used EXCEPT SELECT detail FROM used EXCEPT SELECT gpus FROM used);"
    "PRAGMA incremental_vacuum";

}  // namespace

std::vector<StoredRun> runs_to_drop(const HistoryDatabase& database, const Retention& retention,
                                    std::chrono::sys_seconds now) {
  std::vector<StoredRun> runs = stored_runs(database);
  // Builds are counted apart, so that they never push out the last run that executed anything.
  std::map<std::pair<std::string, bool>, std::size_t> left;
  for (const StoredRun& run : runs) ++left[{run.label, run.only_built}];
  std::vector<StoredRun> dropped;
  std::set<std::string> held;
  for (StoredRun& run : runs) {
    const std::size_t newer = --left[{run.label, run.only_built}];
    // A host's wrong clock must not make the night that has just ended look old.
    const auto placed = parse_timestamp(run.sorted_as).value_or(now);
    const auto age = now - (placed <= now ? placed : parse_timestamp(run.started).value_or(now));
    if (retention.keep_from.contains(run.name)) held.insert(run.label);
    if (newer == 0 || held.contains(run.label) || (run.state == RunState::running && age < std::chrono::weeks(1)))
      continue;
    if ((retention.age && age > *retention.age) || (retention.runs_a_label && newer >= *retention.runs_a_label)) {
      dropped.push_back(std::move(run));
    }
  }
  return dropped;
}

void drop_runs(const HistoryDatabase& database, const std::vector<StoredRun>& runs) {
  if (runs.empty()) return;
  // Each run is deleted in its own transaction, so that the write-ahead log stays small and other writers get a turn.
  for (const StoredRun& run : runs) {
    database.in_transaction([&] {
      // The run is found by name, because another prune may have freed its id for a new run.
      for (const char* table : {"result_rows", "result_outputs", "result_groups", "tallies", "run_parts"}) {
        database.prepare(fmt::format("DELETE FROM {} WHERE run = (SELECT id FROM run_rows WHERE name = ?)", table))
            .run(run.name);
      }
      database.prepare("DELETE FROM run_rows WHERE name = ?").run(run.name);
    });
  }
  database.in_transaction([&] { database.execute(drop_unused_rows); });
}

}  // namespace warpcheck
