#include "history/store/runs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "history/record/record.hpp"
#include "history/store/stored_parts.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

struct ColumnReader {
  const SqlStatement& row;
  int column;

  void operator()(std::string& text) const { text = row.view(column); }
  void operator()(Status& status) const { status = status_named(row.view(column)).value_or(Status::error); }
  void operator()(Cause& cause) const { cause = cause_named(row.view(column)).value_or(Cause::none); }
  void operator()(std::optional<std::int64_t>& number) const { number = row.maybe_integer(column); }
  void operator()(std::optional<double>& number) const { number = row.maybe_real(column); }
};

bool is_web_address(std::string_view text) { return text.starts_with("https://") || text.starts_with("http://"); }

std::vector<StoredRun> read_runs(const HistoryDatabase& database, SqlStatement& rows) {
  std::vector<StoredRun> runs;
  auto tallies = database.prepare("SELECT status, count FROM tallies WHERE run = ?");
  auto parts = database.prepare(
      "SELECT min(json_extract(record, '$.command') IS 'build') OVER (), json_extract(record, '$.commit_time'), value, "
      "json_type(record, '$.scope.tests') IS NOT NULL, json_extract(record, '$.job_url'), "
      "json_extract(record, '$.commit_url') "
      "FROM run_parts LEFT JOIN json_each(record, '$.branches') WHERE run = ?");
  while (rows.next()) {
    StoredRun& run =
        runs.emplace_back(StoredRun{rows.integer(0), rows.text(1), rows.text(2), rows.text(3), rows.text(4)});
    for (const RunState state : {RunState::running, RunState::interrupted}) {
      if (rows.view(5) == name_of(state)) run.state = state;
    }
    run.sorted_as = rows.text(6);
    for (parts.with(run.id); parts.next();) {
      run.only_built = parts.integer(0) != 0;
      run.has_chosen_tests |= parts.integer(3) != 0;
      run.commit.time = std::max(run.commit.time, parts.real(1));
      if (parts.type(2) != SQLITE_NULL) run.commit.branches.insert(parts.text(2));
      if (is_web_address(parts.view(4))) run.links.job = parts.text(4);
      if (is_web_address(parts.view(5))) run.links.commit = parts.text(5);
    }
    for (tallies.with(run.id); tallies.next();) run.counts.counts.at(tallies.integer(0)) = tallies.integer(1);
  }
  return runs;
}

constexpr std::string_view select_runs = "SELECT sequence, run, started, label, revision, state, sorted_as FROM runs";

}  // namespace

std::uint64_t StatusCounts::total() const { return std::accumulate(counts.begin(), counts.end(), std::uint64_t{0}); }

std::string StatusCounts::text() const {
  std::vector<std::string> parts;
  for (const Status status : all_statuses) {
    if ((*this)[status] > 0) parts.push_back(fmt::format("{} {}", with_commas((*this)[status]), name_of(status)));
  }
  return parts.empty() ? "no results" : join(parts, ", ");
}

std::vector<StoredRun> stored_runs(const HistoryDatabase& database) {
  auto rows = database.prepare(fmt::format("{} ORDER BY sorted_as, sequence", select_runs));
  return read_runs(database, rows);
}

const StoredRun& find_run(std::span<const StoredRun> runs, std::string_view wanted) {
  if (const auto exact = std::ranges::find(runs, wanted, &StoredRun::name); exact != runs.end()) return *exact;
  if (runs.empty()) throw InputError("the history has no such runs");
  if (wanted == "latest") return runs.back();
  std::vector<const StoredRun*> found;
  for (const StoredRun& run : runs) {
    if (!wanted.empty() && run.name.starts_with(wanted)) found.push_back(&run);
  }
  if (found.empty()) throw InputError(fmt::format("there is no run '{}'; 'warpcheck runs' lists them", wanted));
  if (found.size() > 1) {
    throw InputError(fmt::format("'{}' is ambiguous: it starts {} runs, such as {} and {}", wanted, found.size(),
                                 found.front()->name, found.back()->name));
  }
  return *found.front();
}

StoredRun find_run(const HistoryDatabase& database, std::string_view wanted) {
  // Every `warpcheck run` ends by looking up its own run, so an exact name is tried before all runs are loaded.
  auto exact = database.prepare(fmt::format("{} WHERE run = ?", select_runs));
  const auto found = read_runs(database, exact.with(wanted));
  return found.empty() ? find_run(stored_runs(database), wanted) : found.front();
}

std::vector<RunPart> parts_of(const HistoryDatabase& database, const StoredRun& run) {
  std::vector<RunPart> parts;
  for (auto& [id, part] : stored_parts(database, run.id)) parts.push_back(std::move(part));
  std::ranges::sort(parts, {}, &RunPart::host);
  return parts;
}

bool is_cut_short(const HistoryDatabase& database, const StoredRun& run) {
  const std::vector<ResultGroup> groups = result_groups(database, run.id);
  return run.state != RunState::complete || std::ranges::any_of(parts_of(database, run), [&](const RunPart& part) {
           return missing_results(part, groups) > 0;
         });
}

Result result_in(const SqlStatement& row) {
  Result result;
  for (int column = 0; const ResultField& field : result_columns)
    std::visit([&](auto member) { ColumnReader{row, column++}(result.*member); }, field.member);
  return result;
}

void for_each_result(const HistoryDatabase& database, const StoredRun& run,
                     const std::function<void(const Result&)>& visit) {
  auto rows = database.prepare("SELECT * FROM keyed_results WHERE run_id = ?");
  for (rows.with(run.id); rows.next();) visit(result_in(rows));
}

std::vector<ResultGroup> result_groups(const HistoryDatabase& database, std::int64_t run) {
  auto rows = database.prepare(
      "SELECT slots.toolkit, slots.arch, slots.device, host, status, (SELECT text FROM texts WHERE id = cause), count, "
      "slots.driver_name, device_name FROM result_groups JOIN slots ON slots.id = slot "
      "JOIN environments AS e ON e.id = environment WHERE run = ? AND count > 0");
  std::vector<ResultGroup> groups;
  for (rows.with(run); rows.next();) {
    groups.push_back({Slot{rows.text(0), rows.text(1), rows.text(2), rows.text(7)}, rows.text(3), rows.text(8),
                      all_statuses.at(rows.integer(4)), cause_named(rows.view(5)).value_or(Cause::none),
                      static_cast<std::uint64_t>(rows.integer(6))});
  }
  return groups;
}

std::uint64_t missing_results(const RunPart& part, const std::vector<ResultGroup>& groups) {
  std::map<std::string, std::uint64_t> stored;
  for (const ResultGroup& group : groups) stored[group.slot.place().text()] += group.count;
  std::uint64_t missing = 0;
  for (const auto& [device, written] : part.results) missing += written - std::min(written, stored[device]);
  return missing;
}

}  // namespace warpcheck
