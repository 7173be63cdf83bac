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
#include "history/store/runs.hpp"
#include "history/store/succession.hpp"
#include "model/config.hpp"
#include "model/lane_key.hpp"

namespace warpcheck {

struct HistoryFilter {
  std::function<bool(const TestId&)> chooses_id;  // if empty, every case is chosen
  Selection selection;                            // the tags are ignored here; `chooses_id` must apply them
  std::string label;
  std::string last_run;  // later runs are left out
};

struct StoredSlot : Slot {
  bool chosen = false;
};

struct StoredEnvironment {
  std::string toolkit;
  std::string toolkit_version;
  std::string host;
  std::string device;
  std::string device_name;
  std::string cc;
  std::string driver;
  std::string kernel_driver;
  std::string driver_name;
  std::string toolkit_value;  // the version, plus the name unless it is a prefix: "12.6.85 (clang)"
};

// A lane, continued across the cards and toolkit names that succeed one another.
struct StoredLane {
  std::string_view case_name;
  TestId id;
  const StoredSlot* slot = nullptr;    // see Succession::line_of()
  const StoredSlot* latest = nullptr;  // where its latest result was
  LaneBounds bounds;
};

// Positions in LaneHistory::lanes() and LaneHistory::runs().
using LaneIndex = std::uint32_t;
using RunIndex = std::uint32_t;

// A result as it is stored. The cause, the detail and the case and code hashes are ids for LaneHistory::text, or 0.
struct LaneSample {
  LaneIndex lane = 0;
  RunIndex run = 0;
  const StoredSlot* slot = nullptr;  // where this result was
  Status status = Status::error;
  std::optional<std::int64_t> registers;
  std::optional<std::int64_t> spill_bytes;
  std::optional<double> time_ms;

  // SampleColumns::brief ends here.
  const StoredEnvironment* environment = nullptr;
  std::optional<std::int64_t> max_ulp;
  // SampleColumns::plotted ends here.
  std::int64_t cause = 0;
  std::int64_t case_hash = 0;
  std::int64_t code_hash = 0;
  std::int64_t detail = 0;
  std::int64_t gpus = 0;
  std::optional<std::int64_t> attempts;
  std::optional<double> duration_ms;
  std::optional<double> gpu_share;
  std::string output_hash;
};

struct SlotCount {
  RunIndex run = 0;
  const StoredSlot* slot = nullptr;
  const StoredEnvironment* environment = nullptr;
  Status status = Status::error;
  std::uint64_t results = 0;
};

enum class SampleColumns { brief, plotted, all };
enum class Walk { on, stop };

// The filtered history, viewed as lanes over runs. The views and pointers that it returns are valid only while it
// lives.
class LaneHistory {
 public:
  using Visitor = std::function<Walk(const LaneSample&)>;

  LaneHistory(const HistoryDatabase& database, const HistoryFilter& filter);
  LaneHistory(const LaneHistory&) = delete;
  LaneHistory& operator=(const LaneHistory&) = delete;

  const HistoryDatabase& database() const { return database_; }
  // Returns the runs, oldest first.
  const std::vector<StoredRun>& runs() const { return runs_; }
  RunIndex run_named(std::string_view wanted) const;
  // Returns every lane of the chosen cases, sorted by case and then by slot. Lanes outside the selection are
  // included, with `slot->chosen` false.
  const std::vector<StoredLane>& lanes() const { return lanes_; }
  std::vector<LaneIndex> lanes_where(const std::function<bool(LaneIndex)>& test) const;
  std::vector<LaneIndex> chosen_lanes() const;
  // Returns the sorted lanes of a program's tests, in every slot. A lane that is itself a test has none.
  std::span<const LaneIndex> lanes_of_tests(LaneIndex program) const;
  // Both take sorted lanes. A batch holds whole cases, and few enough lanes for their state to stay in the CPU's cache.
  void for_each_case(const std::vector<LaneIndex>& lanes,
                     const std::function<void(std::span<const LaneIndex>)>& visit) const;
  void for_each_batch(const std::vector<LaneIndex>& lanes,
                      const std::function<void(const std::vector<LaneIndex>&)>& visit) const;
  const Succession& succession() const { return succession_; }
  const std::unordered_map<std::int64_t, StoredEnvironment>& environments() const { return environments_; }

  // Both walks call `visit` with the results of `lanes`, run by run, and drop a lane once `visit` returns Walk::stop.
  void walk_back(const std::vector<LaneIndex>& lanes, SampleColumns columns, const Visitor& visit,
                 std::optional<RunIndex> from = {}) const;
  void walk_forward(const std::vector<LaneIndex>& lanes, SampleColumns columns, const Visitor& visit,
                    RunIndex from = 0) const;
  // Returns the results of `lanes` in `run`, sorted by lane index.
  std::vector<LaneSample> samples_in(RunIndex run, const std::vector<LaneIndex>& lanes, SampleColumns columns) const;
  // The lane must have a result in that run.
  LaneSample sample_at(LaneIndex lane, RunIndex run) const;

  // Calls `visit` with the counts of each run's results, oldest run first. The counts cover all cases, chosen or not.
  void for_each_count(const std::function<void(const SlotCount&)>& visit, RunIndex from = 0) const;
  bool has_every_case() const { return has_every_case_; }

  std::string_view text(std::int64_t id) const;
  // Keeps a text that was derived from the history for as long as the history's own.
  std::string_view keep(std::string text) const { return *kept_.insert(std::move(text)).first; }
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

  // One row of the table `lanes`. At most one piece of a lane has a result in any run.
  struct Piece {
    std::int64_t id = 0;
    LaneIndex lane = 0;
    const StoredSlot* slot = nullptr;
    std::int64_t lowest_run = 0;
    std::int64_t highest_run = 0;

    bool may_be_in(std::int64_t run) const { return lowest_run <= run && run <= highest_run; }
  };
  std::span<const Piece> pieces_of(LaneIndex lane) const {
    return std::span(pieces_).first(first_pieces_[lane + 1]).subspan(first_pieces_[lane]);
  }

  void load_runs(const HistoryFilter& filter);
  void load_environments();
  void load_slots(const Selection& selection);
  void load_cases(const HistoryFilter& filter);
  void load_lanes();
  void read_sample(const SqlStatement& row, SampleColumns columns, LaneSample& sample) const;

  const HistoryDatabase& database_;
  std::vector<StoredRun> runs_;
  std::unordered_map<std::int64_t, StoredEnvironment> environments_;
  std::unordered_map<std::int64_t, StoredSlot> slots_;
  Succession succession_;
  std::vector<StoredSlot> lines_;
  std::vector<StoredCase> cases_;

  std::vector<StoredLane> lanes_;
  std::unordered_map<std::string_view, std::vector<LaneIndex>> tests_;  // by instance
  std::vector<Piece> pieces_;
  std::vector<std::size_t> first_pieces_;  // of each lane, and then the end
  bool has_every_case_ = true;
  mutable std::set<std::string> kept_;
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
