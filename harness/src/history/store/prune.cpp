#include "history/store/prune.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "support/timestamp.hpp"

namespace warpcheck {
namespace {

// Collects the ids of a table's rows that results still refer to, so that the other rows can be deleted.
class IdsInUse {
 public:
  IdsInUse(const HistoryDatabase& database, std::string_view table)
      : database_(database),
        table_(table),
        used_(database.prepare(fmt::format("SELECT max(id) FROM {}", table)).find().value_or(0) + 1) {}

  void keep(std::int64_t id) { used_.at(id) = true; }

  void drop_the_rest() const {
    auto drop = database_.prepare(fmt::format("DELETE FROM {} WHERE id = ?", table_));
    for (std::size_t id = 1; id < used_.size(); ++id) {
      if (!used_[id]) drop.run(id);
    }
  }

 private:
  const HistoryDatabase& database_;
  std::string_view table_;
  std::vector<bool> used_;
};

// Makes one pass over the results, where NOT IN subqueries would need six passes.
void drop_unused_rows(const HistoryDatabase& database) {
  IdsInUse lanes(database, "lanes");
  IdsInUse environments(database, "environments");
  IdsInUse texts(database, "texts");
  auto rows = database.prepare("SELECT lane, environment, cause, case_hash, code_hash, detail, gpus FROM result_rows");
  while (rows.next()) {
    lanes.keep(rows.integer(0));
    environments.keep(rows.integer(1));
    for (int column = 2; column < 7; ++column) texts.keep(rows.integer(column));
  }
  for (const IdsInUse* table : {&lanes, &environments, &texts}) table->drop_the_rest();
  database.execute(
      "DELETE FROM cases WHERE id NOT IN (SELECT case_id FROM lanes);"
      "DELETE FROM slots WHERE id NOT IN (SELECT slot FROM lanes)");
}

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
  database.in_transaction([&] {
    drop_unused_rows(database);
    database.execute("PRAGMA incremental_vacuum");
  });
}

}  // namespace warpcheck
