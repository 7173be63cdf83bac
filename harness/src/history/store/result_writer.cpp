#include "history/store/result_writer.hpp"

#include <boost/algorithm/hex.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "history/store/runs.hpp"
#include "support/compression.hpp"
#include "support/text.hpp"
#include "support/utf8.hpp"

namespace warpcheck {
namespace {

constexpr std::size_t most_cached_lanes = 500'000;

// Packs lower-case hexadecimal text into half as many bytes. Returns nothing for other text, which the view `results`
// could not restore.
std::optional<std::string> pack_hexadecimal(const std::string& text) {
  const auto is_digit = [](char c) { return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'f'); };
  if (text.empty() || text.size() % 2 != 0 || !std::ranges::all_of(text, is_digit)) return std::nullopt;
  return boost::algorithm::unhex(text);
}

std::optional<double> if_finite(std::optional<double> number) {
  return number && std::isfinite(*number) ? number : std::nullopt;
}

}  // namespace

ResultWriter::ResultWriter(const HistoryDatabase& database)
    : database_(database),
      cases_(database, "cases", {"name"}),
      slots_(database, "slots", {"toolkit", "arch", "device", "driver_name"}),
      environments_(database, "environments",
                    {"toolkit", "toolkit_version", "host", "device", "device_name", "cc", "driver", "kernel_driver",
                     "driver_name"}),
      texts_(database, "texts", {"text"}),
      data_version_(database.prepare("PRAGMA data_version")),
      find_lane_(database.prepare(fmt::format("SELECT id, {} FROM lanes WHERE case_id = ? AND slot = ?",  //
                                              LaneBounds::columns))),
      add_lane_(database.prepare("INSERT INTO lanes (case_id, slot) VALUES (?, ?)")),
      update_lane_(database.prepare(fmt::format("UPDATE lanes SET ({}) = (?, ?, ?, ?, ?, ?, ?) WHERE id = ?",  //
                                                LaneBounds::columns))),
      set_test_(database.prepare("UPDATE cases SET test = ?1 WHERE id = ?2 AND test != ?1")),
      add_row_(database.prepare(
          "INSERT OR IGNORE INTO result_rows (run, lane, status, registers, spill_bytes, time_ms, environment, cause, "
          "case_hash, code_hash, max_ulp, attempts, detail, duration_ms, gpus, gpu_share, output_hash) "
          "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")),
      add_output_(database.prepare("INSERT INTO result_outputs VALUES (?, ?, ?)")),
      remove_row_(
          database.prepare("DELETE FROM result_rows WHERE run = ? AND lane = ? RETURNING environment, status, cause")),
      remove_output_(database.prepare("DELETE FROM result_outputs WHERE run = ? AND lane = ?")),
      add_tally_(database.prepare("INSERT INTO tallies VALUES (?, ?, ?) "
                                  "ON CONFLICT DO UPDATE SET count = count + excluded.count")),
      add_to_group_(database.prepare("INSERT INTO result_groups VALUES (?, ?, ?, ?, ?, ?) "
                                     "ON CONFLICT DO UPDATE SET count = count + excluded.count")),
      find_result_(database.prepare("SELECT * FROM keyed_results WHERE run_id = ? AND lane_id = ?")) {}

void ResultWriter::in_transaction(const std::function<void()>& work) {
  try {
    database_.in_transaction([&] {
      // If another process has written, it may have widened lane bounds or pruned rows, so the caches are dropped.
      if (const auto version = data_version_.find(); version != std::exchange(seen_data_version_, version)) forget();
      work();
      flush();
    });
  } catch (...) {
    forget();
    throw;
  }
}

const RunHeading& ResultWriter::add_or_enter_run(const RunHeading& heading) {
  if (run_id_ != 0 && entered_.heads(heading)) return stored_;
  const RunHeading clean{valid_utf8(heading.run), heading.started, valid_utf8(heading.label),
                         valid_utf8(heading.revision)};
  auto row = database_.prepare(
      "INSERT INTO run_rows (name, started, label, revision) VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET "
      "started = min(started, excluded.started), label = iif(label = '', excluded.label, label), "
      "revision = iif(revision = '', excluded.revision, revision) RETURNING id, started, label, revision");
  row.run(clean.run, clean.started, clean.label, clean.revision);
  run_id_ = row.integer(0);
  stored_ = {clean.run, row.text(1), row.text(2), row.text(3)};
  entered_ = heading;
  return stored_;
}

void ResultWriter::place_last(const std::string& run) {
  database_
      .prepare(
          "UPDATE run_rows SET sorted_as = max(started, coalesce((SELECT max(sorted_as) FROM run_rows), '')) "
          "WHERE name = ? AND sorted_as IS NULL AND NOT EXISTS (SELECT 1 FROM tallies WHERE run = run_rows.id)")
      .run(run);
}

std::optional<Result> ResultWriter::add(const Result& result) {
  CachedLane& lane = find_or_add_lane(result);
  if (insert(lane, result)) return std::nullopt;
  find_result_.run(run_id_, lane.id);
  Result stored = result_in(find_result_);
  find_result_.with();
  return stored;
}

void ResultWriter::replace(const Result& result) {
  remove(result);
  add(result);
}

void ResultWriter::remove(const Result& stored) {
  const CachedLane& lane = find_or_add_lane(stored);
  for (remove_row_.with(run_id_, lane.id); remove_row_.next();)
    --count_changes_[{run_id_, lane.slot, remove_row_.integer(0), remove_row_.integer(1), remove_row_.integer(2)}];
  remove_output_.run(run_id_, lane.id);
}

ResultWriter::CachedLane& ResultWriter::find_or_add_lane(const Result& result) {
  const std::int64_t case_id = cases_.id_of({result.case_name});
  const std::int64_t slot = slots_.id_of({result.toolkit, result.arch, result.device, result.driver_name});
  if (lanes_.size() > most_cached_lanes) {
    flush();
    lanes_.clear();
  }
  CachedLane& lane = lanes_[case_id << 32 | slot];
  if (lane.id != 0) return lane;
  if (find_lane_.with(case_id, slot).next()) {
    lane = {find_lane_.integer(0), case_id, slot, LaneBounds::read(find_lane_, 1)};
    find_lane_.with();
  } else {
    add_lane_.run(case_id, slot);
    lane = {sqlite3_last_insert_rowid(database_.connection()), case_id, slot};
  }
  return lane;
}

bool ResultWriter::insert(CachedLane& lane, const Result& result) {
  const std::int64_t environment =
      environments_.id_of({result.toolkit, result.toolkit_version, result.host, result.device, result.device_name,
                           result.cc, result.driver, result.kernel_driver, result.driver_name});
  const std::optional<std::int64_t> cause = text_id(name_of(result.cause));
  add_row_.with(run_id_, lane.id, id_of(result.status), result.registers, result.spill_bytes, if_finite(result.time_ms),
                environment, cause, text_id(result.case_hash), text_id(result.code_hash), result.max_ulp,
                result.attempts, text_id(result.detail), if_finite(result.duration_ms), text_id(result.gpus),
                if_finite(result.gpu_share), std::optional<double>());
  constexpr int output_hash = 17;
  const auto packed = pack_hexadecimal(result.output_hash);
  if (packed) {
    add_row_.bind(output_hash, SqlBlob{*packed});
  } else if (!result.output_hash.empty()) {
    add_row_.bind(output_hash, result.output_hash);
  }
  add_row_.next();
  if (sqlite3_changes(database_.connection()) == 0) return false;
  if (keeps_output(result.status) && !result.output.empty())
    add_output_.run(run_id_, lane.id, SqlBlob{compressed(result.output)});

  ++count_changes_[{run_id_, lane.slot, environment, static_cast<std::int64_t>(id_of(result.status)),
                    cause.value_or(0)}];
  lane.bounds.widen(run_id_, result);
  if (!std::exchange(lane.changed, true)) {
    changed_lanes_.push_back(&lane);
    // The stored test may have been guessed from the name of an old result, so a new result corrects it.
    if (contains(result.case_name, "::")) set_test_.run(valid_utf8(result.test), lane.case_id);
  }
  return true;
}

std::optional<std::int64_t> ResultWriter::text_id(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(texts_.id_of({text}));
}

void ResultWriter::flush() {
  std::ranges::sort(changed_lanes_, {}, &CachedLane::id);
  for (CachedLane* lane : std::exchange(changed_lanes_, {})) {
    const LaneBounds& b = lane->bounds;
    update_lane_.run(b.lowest_run, b.highest_run, b.statuses_seen, b.least_registers, b.least_spill, b.least_time,
                     b.sole_output, lane->id);
    lane->changed = false;
  }
  for (const auto& [key, change] : std::exchange(count_changes_, {})) {
    const auto [run, slot, environment, status, cause] = key;
    add_tally_.run(run, status, change);
    add_to_group_.run(run, slot, environment, status, cause, change);
  }
}

void ResultWriter::forget() {
  for (Interner* interner : {&cases_, &slots_, &environments_, &texts_}) interner->forget();
  run_id_ = 0;
  changed_lanes_.clear();
  lanes_.clear();
  count_changes_.clear();
}

}  // namespace warpcheck
