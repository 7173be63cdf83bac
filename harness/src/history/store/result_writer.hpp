#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "history/store/database.hpp"
#include "history/store/interner.hpp"
#include "history/store/lane_bounds.hpp"
#include "model/result.hpp"
#include "model/run_part.hpp"

namespace warpcheck {

// The fields that identify a run, which every line of its record repeats.
struct RunHeading {
  std::string run;
  std::string started;
  std::string label;
  std::string revision;

  static RunHeading of(const auto& line) { return {line.run, line.started, line.label, line.revision}; }
  bool heads(const auto& line) const {
    return run == line.run && started == line.started && label == line.label && revision == line.revision;
  }
};

// Ranks two results for one lane in one run: the result with the higher precedence is kept.
inline int precedence(Status status) {
  using enum Status;
  constexpr std::array order{error, skip, built, pass, xfail, flaky, fail};
  return static_cast<int>(std::ranges::find(order, status == xpass ? pass : status) - order.begin());
}

// Writes results into the tables. The caller decides what to do when a lane already has a result.
class ResultWriter {
 public:
  explicit ResultWriter(const HistoryDatabase& database);

  // The other functions may be called only from `work`.
  void in_transaction(const std::function<void()>& work);

  // Creates or updates the run's row, and makes it the run that `add`, `replace` and `remove` change. Returns the
  // heading as stored: the earliest start of any host, and the first label and revision that a host gave.
  const RunHeading& add_or_enter_run(const RunHeading& heading);
  // Makes a run that has no results yet the latest of those that were placed, whatever the clock says.
  void place_last(const std::string& run);
  std::int64_t run_id() const { return run_id_; }

  // Stores the result. If the lane already has a result in this run, returns that one, without its output, and changes
  // nothing.
  std::optional<Result> add(const Result& result);
  void replace(const Result& result);
  void remove(const Result& stored);
  // Brings the stored counts and bounds up to date, as the end of a transaction does.
  void flush();

 private:
  struct CachedLane {
    std::int64_t id = 0;
    std::int64_t case_id = 0;
    std::int64_t slot = 0;
    LaneBounds bounds;
    bool changed = false;
  };

  CachedLane& find_or_add_lane(const Result& result);
  bool insert(CachedLane& lane, const Result& result);
  std::optional<std::int64_t> text_id(std::string_view text);
  void forget();

  const HistoryDatabase& database_;
  Interner cases_;
  Interner slots_;
  Interner environments_;
  Interner texts_;
  SqlStatement data_version_;
  SqlStatement find_lane_;
  SqlStatement add_lane_;
  SqlStatement update_lane_;
  SqlStatement set_test_;
  SqlStatement add_row_;
  SqlStatement add_output_;
  SqlStatement remove_row_;
  SqlStatement remove_output_;
  SqlStatement add_tally_;
  SqlStatement add_to_group_;
  SqlStatement find_result_;

  std::optional<std::int64_t> seen_data_version_;
  RunHeading entered_;
  RunHeading stored_;
  std::int64_t run_id_ = 0;
  std::unordered_map<std::int64_t, CachedLane> lanes_;
  std::vector<CachedLane*> changed_lanes_;
  // The key is the run, the slot, the environment, the status and the cause.
  std::map<std::array<std::int64_t, 5>, std::int64_t> count_changes_;
};

}  // namespace warpcheck
