#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "history/store/factor.hpp"
#include "history/store/lane_bounds.hpp"
#include "history/store/lane_sample.hpp"
#include "history/store/runs.hpp"
#include "model/config.hpp"

namespace warpcheck {

struct HistoryFilter {
  std::function<bool(const TestId&)> chooses_id;  // if empty, every case is chosen
  Selection selection;                            // the tags are ignored here; `chooses_id` must apply them
  std::optional<std::string> label;
  std::string last_run;  // later runs are left out
};

// An instance or a test with one toolkit, target, model of GPU and driver.
struct StoredLane {
  std::string_view case_name;
  TestId id;
  const StoredSlot* slot = nullptr;  // with the toolkit's latest name, and the model as the device
  LaneBounds bounds;
};

enum class SampleColumns { timed, brief, plotted, all };
enum class Walk { on, stop };

// The filtered history, viewed as lanes over runs. The views and pointers that it returns are valid only while it
// lives.
class LaneHistory {
 public:
  using Visitor = std::function<Walk(Cards)>;

  // One row of the table `lanes`, which keeps each card and each name of a toolkit apart.
  struct Piece : LaneCard {
    std::int64_t id = 0;
    std::int64_t highest_run = 0;
    std::optional<double> least_time;
  };

  LaneHistory(const HistoryDatabase& database, const HistoryFilter& filter);
  LaneHistory(const LaneHistory&) = delete;
  LaneHistory& operator=(const LaneHistory&) = delete;

  const HistoryDatabase& database() const { return database_; }
  // Returns the runs, oldest first.
  const std::vector<StoredRun>& runs() const { return runs_; }
  RunIndex run_named(std::string_view wanted) const;
  std::vector<RunIndex> newest_first() const;
  // Returns every lane of the chosen cases, sorted by case and then by slot. Lanes outside the selection are
  // included, with `slot->chosen` false.
  const std::vector<StoredLane>& lanes() const { return lanes_; }
  std::vector<LaneIndex> lanes_where(const std::function<bool(LaneIndex)>& test) const;
  std::vector<LaneIndex> all_lanes() const;
  std::vector<LaneIndex> chosen_lanes() const;
  // Returns the sorted lanes of a program's tests, in every slot. A lane that is itself a test has none.
  std::span<const LaneIndex> lanes_of_tests(LaneIndex program) const;
  // Returns the lanes that this one stands in for when they cannot run: those of its tests, or its own on each device.
  std::vector<LaneIndex> finer_lanes(LaneIndex lane) const;
  std::span<const Piece> pieces_of(LaneIndex lane) const {
    return std::span(pieces_).first(first_pieces_[lane + 1]).subspan(first_pieces_[lane]);
  }
  // Both take sorted lanes. A batch holds whole cases, and few enough lanes for their state to stay in the CPU's cache.
  void for_each_case(const std::vector<LaneIndex>& lanes,
                     const std::function<void(std::span<const LaneIndex>)>& visit) const;
  void for_each_batch(const std::vector<LaneIndex>& lanes,
                      const std::function<void(const std::vector<LaneIndex>&)>& visit) const;
  const std::unordered_map<std::int64_t, StoredEnvironment>& environments() const { return environments_; }

  // Calls `visit` with the results of `lanes`, in their order and run by run, and drops a lane once `visit` returns
  // Walk::stop.
  void walk(const std::vector<LaneIndex>& lanes, std::span<const RunIndex> runs, SampleColumns columns,
            const Visitor& visit) const;
  // Returns the results of `lanes` in `run`, in their order.
  std::vector<LaneSample> samples_in(RunIndex run, const std::vector<LaneIndex>& lanes, SampleColumns columns) const;
  // Returns the card's result, or else the one that stands in for it. The lane must have a result in that run.
  LaneSample sample_at(const LaneCard& card, RunIndex run) const;

  bool has_every_case() const { return has_every_case_; }
  // Returns whether no case and no slot is left out.
  bool is_whole() const { return has_every_case_ && std::ranges::all_of(lines_, &StoredSlot::chosen); }

  std::string_view text(std::int64_t id) const;
  // Keeps a text that was derived from the history for as long as the history's own.
  std::string_view keep(std::string text) const { return *kept_.insert(std::move(text)).first; }
  // Returns what the result's suite or program loaded on its host, as far as that is known.
  const Packages& packages_of(const LaneSample& sample) const;
  // Leaves out the factors that follow from a comparison: the parameters, the packages and the revision.
  FactorSetting setting_of(const LaneSample& sample) const;
  // The result lacks its output, which StoredOutputs gives.
  Result result_of(const LaneSample& sample) const;

 private:
  class Walker;

  struct StoredCase {
    std::int64_t id = 0;
    std::string name;
    std::string test;
  };

  void load_runs(const HistoryFilter& filter);
  void load_environments();
  std::map<std::int64_t, const StoredSlot*> load_slots(const Selection& selection);
  void load_cases(const HistoryFilter& filter);
  void load_lanes(const std::map<std::int64_t, const StoredSlot*>& lines);
  void read_sample(const SqlStatement& row, SampleColumns columns, RunIndex run, LaneSample& sample) const;

  const HistoryDatabase& database_;
  std::vector<StoredRun> runs_;
  std::unordered_map<std::int64_t, StoredEnvironment> environments_;
  std::unordered_map<std::int64_t, StoredSlot> slots_;
  std::vector<StoredSlot> lines_;  // the slots of the lanes, sorted
  std::vector<StoredCase> cases_;

  std::vector<StoredLane> lanes_;
  std::unordered_map<std::string_view, std::vector<LaneIndex>> tests_;  // by instance
  std::vector<Piece> pieces_;
  std::vector<std::size_t> first_pieces_;  // of each lane, and then the end
  bool has_every_case_ = true;
  mutable std::set<std::string> kept_;
  // By run, and then by host, instance and toolkit.
  mutable std::map<RunIndex, std::map<std::array<std::string, 3>, Packages>> packages_;
  mutable SqlStatement find_sample_;
  mutable SqlStatement find_text_;
  mutable std::unordered_map<std::int64_t, std::string> texts_;
};

// Calls `visit` with each span of consecutive items that have the same `key`.
template <class Items>
void for_each_stretch(const Items& items, const auto& key, const auto& visit) {
  for (auto first = items.begin(), last = first; first != items.end(); first = last) {
    while (last != items.end() && key(*last) == key(*first)) ++last;
    visit(std::span(first, last));
  }
}

}  // namespace warpcheck
