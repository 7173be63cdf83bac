#include "history/store/lane_history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "history/store/slot_choice.hpp"
#include "support/version.hpp"

namespace warpcheck {
namespace {

std::string select_samples(SampleColumns columns, std::string_view lanes) {
  return fmt::format(
      "SELECT lane, status, registers, spill_bytes, time_ms{}{} FROM result_rows WHERE run = ? AND lane {}",
      columns >= SampleColumns::plotted ? ", environment, max_ulp" : "",
      columns == SampleColumns::all ? ", cause, case_hash, code_hash, output_hash, attempts, detail" : "", lanes);
}

std::string toolkit_value_of(const std::string& name, const std::string& version) {
  if (version.empty()) return name;
  return version.starts_with(name) ? version : fmt::format("{} ({})", version, name);
}

bool slot_less(const StoredSlot& a, const StoredSlot& b) {
  if (a.toolkit != b.toolkit) return VersionLess()(a.toolkit, b.toolkit);
  if (a.arch != b.arch) return VersionLess()(a.arch, b.arch);
  return a.device != b.device ? VersionLess()(a.device, b.device) : VersionLess()(a.driver_name, b.driver_name);
}

}  // namespace

// Reads each run by scanning the stretches of ids that hold open lanes. A lane is open until the visitor returns
// Walk::stop for it.
class LaneHistory::Walker {
 public:
  Walker(const LaneHistory& history, std::vector<LaneIndex> lanes, SampleColumns columns, const Visitor& visit)
      : history_(history),
        columns_(columns),
        visit_(visit),

        scan_(history.database_.prepare(select_samples(columns, "BETWEEN ? AND ?"))),
        open_(std::move(lanes)),
        open_count_(open_.size()) {
    std::ranges::sort(open_, {}, [&](LaneIndex lane) { return id_of_lane(lane); });
    if (!open_.empty()) open_by_id_.resize(id_of_lane(open_.back()) + 1);
    for (const LaneIndex lane : open_) open_by_id_[id_of_lane(lane)] = lane;
  }

  bool is_done() const { return open_count_ == 0; }

  void read(RunIndex index) {
    if (is_done()) return;
    const StoredRun& run = history_.runs_[index];
    const auto size = static_cast<std::int64_t>(run.counts.total());
    sample_.run = index;
    if (open_.size() > open_count_ + open_count_ / 8) std::erase_if(open_, [&](LaneIndex l) { return !is_open(l); });
    // If the run has fewer results than there are open lanes, scanning the run is cheaper than filtering the lanes.
    if (size < std::ssize(open_)) return scan(run.id, open_.front(), open_.back());

    wanted_.clear();
    for (const LaneIndex lane : open_) {
      if (is_open(lane) && history_.lanes_[lane].bounds.may_be_in(run.id)) wanted_.push_back(lane);
    }
    constexpr std::int64_t rows_a_seek_costs = 4;
    for (std::size_t first = 0, end = 1; first < wanted_.size(); first = end++) {
      while (end < wanted_.size() && id_of_lane(wanted_[end]) - id_of_lane(wanted_[end - 1]) <= rows_a_seek_costs)
        ++end;
      scan(run.id, wanted_[first], wanted_[end - 1]);
    }
  }

 private:
  std::int64_t id_of_lane(LaneIndex lane) const { return history_.lanes_[lane].id; }
  bool is_open(LaneIndex lane) const { return open_by_id_[id_of_lane(lane)].has_value(); }

  void scan(std::int64_t run, LaneIndex first, LaneIndex last) {
    for (scan_.with(run, id_of_lane(first), id_of_lane(last)); scan_.next();) show(scan_);
  }

  void show(const SqlStatement& row) {
    auto& lane = open_by_id_.at(row.integer(0));
    if (!lane) return;
    sample_.lane = *lane;
    history_.read_sample(row, columns_, sample_);
    if (visit_(sample_) == Walk::on) return;
    lane.reset();
    --open_count_;
  }

  const LaneHistory& history_;
  SampleColumns columns_;
  const Visitor& visit_;

  SqlStatement scan_;
  std::vector<LaneIndex> open_;  // sorted by id; may still hold lanes that have closed
  std::size_t open_count_;
  std::vector<std::optional<LaneIndex>> open_by_id_;
  std::vector<LaneIndex> wanted_;
  LaneSample sample_;
};

LaneHistory::LaneHistory(const HistoryDatabase& database, const HistoryFilter& filter)
    : database_(database),
      find_sample_(database.prepare(select_samples(SampleColumns::all, "= ?"))),
      find_text_(database.prepare("SELECT text FROM texts WHERE id = ?")) {
  load_runs(filter);
  load_environments();
  load_lanes(filter);
}

void LaneHistory::load_runs(const HistoryFilter& filter) {
  runs_ = stored_runs(database_);
  if (!filter.label.empty()) std::erase_if(runs_, [&](const StoredRun& run) { return run.label != filter.label; });
  if (!filter.last_run.empty()) runs_.resize(run_named(filter.last_run) + 1);
}

void LaneHistory::load_environments() {
  auto rows = database_.prepare(
      "SELECT id, toolkit, toolkit_version, host, device, device_name, cc, driver, kernel_driver, driver_name FROM "
      "environments");
  while (rows.next()) {
    environments_[rows.integer(0)] = {
        rows.text(1), rows.text(2), rows.text(3), rows.text(4), rows.text(5),
        rows.text(6), rows.text(7), rows.text(8), rows.text(9), toolkit_value_of(rows.text(1), rows.text(2))};
  }
}

void LaneHistory::load_lanes(const HistoryFilter& filter) {
  std::multimap<std::pair<std::string_view, std::string_view>, const StoredEnvironment*> places;
  for (const auto& [id, place] : environments_) places.insert({{place.toolkit, place.device}, &place});
  for (auto rows = database_.prepare("SELECT id, toolkit, arch, device, driver_name FROM slots"); rows.next();) {
    StoredSlot slot{{rows.text(1), rows.text(2), rows.text(3), rows.text(4)}};
    const auto [first, last] = places.equal_range({slot.toolkit, slot.device});
    slot.chosen =
        std::any_of(first, last, [&](const auto& p) { return chooses_slot(filter.selection, slot, *p.second); });
    slots_.emplace_back(rows.integer(0), std::move(slot));
  }
  std::ranges::sort(slots_, slot_less, [](const auto& entry) -> const StoredSlot& { return entry.second; });

  for (const auto& [id, slot] : slots_) slots_by_id_[id] = &slot;

  for (auto rows = database_.prepare("SELECT id, name FROM cases"); rows.next();) {
    std::string name = rows.text(1);
    if (!filter.chooses_case || filter.chooses_case(name)) {
      cases_.emplace_back(rows.integer(0), std::move(name));
    } else {
      has_every_case_ = false;
    }
  }
  std::ranges::sort(cases_, VersionLess(), [](const auto& entry) { return std::string_view(entry.second); });

  auto rows = database_.prepare(fmt::format("SELECT id, slot, {} FROM lanes WHERE case_id = ?", LaneBounds::columns));
  for (const auto& [id, name] : cases_) {
    const auto first = std::ssize(lanes_);
    for (rows.with(id); rows.next();) {
      lanes_.push_back({rows.integer(0), name, slots_by_id_.at(rows.integer(1)), LaneBounds::read(rows, 2)});
    }
    // `slots_` is sorted, so ordering the lanes by slot pointer orders them by toolkit, arch and device.
    std::ranges::sort(lanes_.begin() + first, lanes_.end(), {}, &StoredLane::slot);
  }
}

RunIndex LaneHistory::run_named(std::string_view wanted) const {
  return static_cast<RunIndex>(&find_run(runs_, wanted) - runs_.data());
}

std::vector<LaneIndex> LaneHistory::lanes_where(const std::function<bool(LaneIndex)>& test) const {
  std::vector<LaneIndex> found;
  for (LaneIndex lane = 0; lane < lanes_.size(); ++lane) {
    if (test(lane)) found.push_back(lane);
  }
  return found;
}

std::vector<LaneIndex> LaneHistory::chosen_lanes() const {
  return lanes_where([&](LaneIndex lane) { return lanes_[lane].slot->chosen; });
}

void LaneHistory::walk_back(std::vector<LaneIndex> lanes, SampleColumns columns, const Visitor& visit) const {
  Walker walker(*this, std::move(lanes), columns, visit);
  for (auto run = static_cast<RunIndex>(runs_.size()); run > 0 && !walker.is_done(); --run) walker.read(run - 1);
}

void LaneHistory::walk_forward(std::vector<LaneIndex> lanes, SampleColumns columns, const Visitor& visit,
                               RunIndex from) const {
  Walker walker(*this, std::move(lanes), columns, visit);
  for (RunIndex run = from; run < runs_.size() && !walker.is_done(); ++run) walker.read(run);
}

std::vector<LaneSample> LaneHistory::samples_in(RunIndex run, std::vector<LaneIndex> lanes,
                                                SampleColumns columns) const {
  std::vector<LaneSample> samples;
  samples.reserve(std::min<std::size_t>(lanes.size(), runs_.at(run).counts.total()));
  const Visitor keep = [&](const LaneSample& sample) {
    samples.push_back(sample);
    return Walk::on;
  };
  Walker(*this, std::move(lanes), columns, keep).read(run);
  std::ranges::sort(samples, {}, &LaneSample::lane);
  return samples;
}

LaneSample LaneHistory::sample_at(LaneIndex lane, RunIndex run) const {
  LaneSample sample{.lane = lane, .run = run};
  find_sample_.run(runs_.at(run).id, lanes_.at(lane).id);
  read_sample(find_sample_, SampleColumns::all, sample);
  return sample;
}

void LaneHistory::read_sample(const SqlStatement& row, SampleColumns columns, LaneSample& sample) const {
  sample.status = all_statuses.at(row.integer(1));
  sample.registers = row.maybe_integer(2);
  sample.spill_bytes = row.maybe_integer(3);
  sample.time_ms = row.maybe_real(4);
  if (columns == SampleColumns::brief) return;
  sample.environment = &environments_.at(row.integer(5));
  sample.max_ulp = row.maybe_integer(6);
  if (columns == SampleColumns::plotted) return;
  sample.cause = row.integer(7);
  sample.case_hash = row.integer(8);
  sample.code_hash = row.integer(9);
  row.read_text_or_hexadecimal(10, sample.output_hash);
  sample.attempts = row.maybe_integer(11);
  sample.detail = row.integer(12);
}

void LaneHistory::for_each_count(const std::function<void(const SlotCount&)>& visit, RunIndex from) const {
  auto rows =
      database_.prepare("SELECT slot, environment, status, count FROM result_groups WHERE run = ? AND count > 0");
  for (RunIndex run = from; run < runs_.size(); ++run) {
    for (rows.with(runs_[run].id); rows.next();)
      visit({run, slots_by_id_.at(rows.integer(0)), &environments_.at(rows.integer(1)),
             all_statuses.at(rows.integer(2)), static_cast<std::uint64_t>(rows.integer(3))});
  }
}

std::string_view LaneHistory::text(std::int64_t id) const {
  if (id == 0) return {};
  const auto [entry, is_new] = texts_.try_emplace(id);
  if (is_new && find_text_.with(id).next()) entry->second = find_text_.text(0);
  return entry->second;
}

FactorSetting LaneHistory::setting_of(const LaneSample& sample) const {
  FactorSetting setting;
  setting[Factor::toolkit] = sample.environment->toolkit_value;
  setting[Factor::driver] = sample.environment->driver;
  setting[Factor::arch] = lanes_[sample.lane].slot->arch;
  setting[Factor::device_name] = sample.environment->device_name;
  setting[Factor::device] = sample.environment->device;
  setting[Factor::case_hash] = text(sample.case_hash);
  return setting;
}

Result LaneHistory::result_of(const LaneSample& sample) const {
  const StoredRun& run = runs_[sample.run];
  const StoredLane& lane = lanes_[sample.lane];
  const StoredEnvironment& place = *sample.environment;
  return {.run = run.name,
          .started = run.started,
          .label = run.label,
          .revision = run.revision,
          .case_name = std::string(lane.case_name),
          .case_hash = std::string(text(sample.case_hash)),
          .toolkit = place.toolkit,
          .toolkit_version = place.toolkit_version,
          .arch = lane.slot->arch,
          .host = place.host,
          .device = place.device,
          .device_name = place.device_name,
          .cc = place.cc,
          .driver = place.driver,
          .kernel_driver = place.kernel_driver,
          .driver_name = place.driver_name,
          .status = sample.status,
          .cause = cause_named(text(sample.cause)).value_or(Cause::none),
          .detail = std::string(text(sample.detail)),
          .attempts = sample.attempts,
          .max_ulp = sample.max_ulp,
          .output_hash = sample.output_hash,
          .code_hash = std::string(text(sample.code_hash)),
          .registers = sample.registers,
          .spill_bytes = sample.spill_bytes,
          .time_ms = sample.time_ms};
}

}  // namespace warpcheck
