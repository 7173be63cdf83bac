#include "history/store/lane_history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "history/store/slot_choice.hpp"
#include "support/version.hpp"

namespace warpcheck {
namespace {

std::string select_samples(SampleColumns columns, std::string_view lanes) {
  return fmt::format(
      "SELECT lane, status, registers, spill_bytes, time_ms{}{} FROM result_rows WHERE run = ? AND lane {}",
      columns >= SampleColumns::plotted ? ", environment, max_ulp" : "",
      columns == SampleColumns::all
          ? ", cause, case_hash, code_hash, output_hash, attempts, detail, duration_ms, gpus, gpu_share"
          : "",
      lanes);
}

std::string toolkit_value_of(const std::string& name, const std::string& version) {
  if (version.empty()) return name;
  return version.starts_with(name) ? version : fmt::format("{} ({})", version, name);
}

bool slot_less(const StoredSlot& a, const StoredSlot& b) {
  if (a.toolkit != b.toolkit) return VersionLess()(a.toolkit, b.toolkit);
  if (a.arch != b.arch) return VersionLess()(a.arch, b.arch);
  if (a.device != b.device) return VersionLess()(a.device, b.device);
  return a.driver_name != b.driver_name ? VersionLess()(a.driver_name, b.driver_name) : !a.chosen && b.chosen;
}

}  // namespace

// Reads each run by scanning the stretches of ids that hold open lanes. A lane is open until the visitor returns
// Walk::stop for it.
class LaneHistory::Walker {
 public:
  Walker(const LaneHistory& history, const std::vector<LaneIndex>& lanes, SampleColumns columns, const Visitor& visit)
      : history_(history),
        columns_(columns),
        visit_(visit),
        scan_(history.database_.prepare(select_samples(columns, "BETWEEN ? AND ?"))) {
    for (const LaneIndex lane : lanes) {
      for (const Piece& piece : history.pieces_of(lane)) open_.push_back(&piece);
    }
    std::ranges::sort(open_, {}, &Piece::id);
    open_count_ = open_.size();
    if (!open_.empty()) open_by_id_.resize(open_.back()->id + 1);
    for (const Piece* piece : open_) open_by_id_[piece->id] = piece;
  }

  bool is_done() const { return open_count_ == 0; }

  void read(RunIndex index) {
    if (is_done()) return;
    const StoredRun& run = history_.runs_[index];
    const auto size = static_cast<std::int64_t>(run.counts.total());
    sample_.run = index;
    if (open_.size() > open_count_ + open_count_ / 8)
      std::erase_if(open_, [&](const Piece* piece) { return !is_open(piece); });
    // If the run has fewer results than there are open pieces, scanning the run is cheaper than filtering the pieces.
    if (size < std::ssize(open_)) return scan(run.id, open_.front()->id, open_.back()->id);

    wanted_.clear();
    for (const Piece* piece : open_) {
      if (is_open(piece) && piece->may_be_in(run.id)) wanted_.push_back(piece->id);
    }
    constexpr std::int64_t rows_a_seek_costs = 4;
    for (std::size_t first = 0, end = 1; first < wanted_.size(); first = end++) {
      while (end < wanted_.size() && wanted_[end] - wanted_[end - 1] <= rows_a_seek_costs) ++end;
      scan(run.id, wanted_[first], wanted_[end - 1]);
    }
  }

 private:
  bool is_open(const Piece* piece) const { return open_by_id_[piece->id] != nullptr; }

  void scan(std::int64_t run, std::int64_t first, std::int64_t last) {
    for (scan_.with(run, first, last); scan_.next();) show(scan_);
  }

  void show(const SqlStatement& row) {
    const Piece* piece = open_by_id_.at(row.integer(0));
    if (piece == nullptr) return;
    sample_.lane = piece->lane;
    sample_.slot = piece->slot;
    history_.read_sample(row, columns_, sample_);
    if (visit_(sample_) == Walk::on) return;
    for (const Piece& closed : history_.pieces_of(piece->lane)) open_by_id_[closed.id] = nullptr;
    open_count_ -= history_.pieces_of(piece->lane).size();
  }

  const LaneHistory& history_;
  SampleColumns columns_;
  const Visitor& visit_;
  SqlStatement scan_;
  std::vector<const Piece*> open_;  // sorted by id; may still hold pieces that have closed
  std::size_t open_count_ = 0;
  std::vector<const Piece*> open_by_id_;
  std::vector<std::int64_t> wanted_;
  LaneSample sample_;
};

LaneHistory::LaneHistory(const HistoryDatabase& database, const HistoryFilter& filter)
    : database_(database),
      find_sample_(database.prepare(select_samples(SampleColumns::all, "= ?"))),
      find_text_(database.prepare("SELECT text FROM texts WHERE id = ?")) {
  load_runs(filter);
  load_environments();
  load_slots(filter.selection);
  succession_ = Succession(*this);
  load_cases(filter);
  load_lanes();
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

void LaneHistory::load_slots(const Selection& selection) {
  std::multimap<std::pair<std::string_view, std::string_view>, const StoredEnvironment*> places;
  for (const auto& [id, place] : environments_) places.insert({{place.toolkit, place.device}, &place});
  for (auto rows = database_.prepare("SELECT id, toolkit, arch, device, driver_name FROM slots"); rows.next();) {
    StoredSlot slot{Slot{rows.text(1), rows.text(2), rows.text(3), rows.text(4)}};
    const auto [first, last] = places.equal_range({slot.toolkit, slot.device});
    slot.chosen = std::any_of(first, last, [&](const auto& p) { return chooses_slot(selection, slot, *p.second); });
    slots_.emplace(rows.integer(0), std::move(slot));
  }
}

void LaneHistory::load_cases(const HistoryFilter& filter) {
  for (auto rows = database_.prepare("SELECT id, name, test FROM cases"); rows.next();) {
    StoredCase found{rows.integer(0), rows.text(1), rows.text(2)};
    if (!filter.chooses_id || filter.chooses_id(TestId::ending_in(found.name, found.test))) {
      cases_.push_back(std::move(found));
    } else {
      has_every_case_ = false;
    }
  }
  std::ranges::sort(cases_, VersionLess(), &StoredCase::name);
}

void LaneHistory::load_lanes() {
  std::map<StoredSlot, std::vector<std::int64_t>, decltype(&slot_less)> ids_by_line(slot_less);
  for (const auto& [id, slot] : slots_) ids_by_line[{succession_.line_of(slot), slot.chosen}].push_back(id);
  std::unordered_map<std::int64_t, const StoredSlot*> line_of;
  lines_.reserve(ids_by_line.size());
  for (const auto& [line, ids] : ids_by_line) {
    lines_.push_back(line);
    for (const std::int64_t id : ids) line_of[id] = &lines_.back();
  }
  std::unordered_map<std::int64_t, std::size_t> age_ranks;  // 0 for a run that the filter leaves out
  for (const StoredRun& run : runs_) age_ranks[run.id] = &run - runs_.data() + 1;
  const auto recency = [&](const Piece& piece) {
    return std::max(age_ranks[piece.lowest_run], age_ranks[piece.highest_run]);
  };

  auto rows = database_.prepare(fmt::format("SELECT id, slot, {} FROM lanes WHERE case_id = ?", LaneBounds::columns));
  std::vector<std::pair<StoredLane, Piece>> found;
  for (const auto& [id, name, test] : cases_) {
    found.clear();
    for (rows.with(id); rows.next();) {
      const StoredLane lane{name, TestId::ending_in(name, test), line_of.at(rows.integer(1)),
                            &slots_.at(rows.integer(1)), LaneBounds::read(rows, 2)};
      found.emplace_back(lane, Piece{rows.integer(0), 0, lane.latest, lane.bounds.lowest_run, lane.bounds.highest_run});
    }
    // `lines_` is sorted, so ordering the lanes by the pointer orders them by slot.
    const auto line = [](const auto& entry) { return entry.first.slot; };
    std::ranges::sort(found, {}, line);
    for_each_stretch(found, line, [&](const auto alike) {
      first_pieces_.push_back(pieces_.size());
      StoredLane& lane = lanes_.emplace_back(
          std::ranges::max(alike, {}, [&](const auto& entry) { return recency(entry.second); }).first);
      const auto index = static_cast<LaneIndex>(lanes_.size() - 1);
      if (!lane.id.test.empty()) tests_[lane.id.instance].push_back(index);
      for (const auto& [part, piece] : alike) {
        lane.bounds.widen(part.bounds);
        pieces_.emplace_back(piece).lane = index;
      }
    });
  }
  first_pieces_.push_back(pieces_.size());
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

std::span<const LaneIndex> LaneHistory::lanes_of_tests(LaneIndex program) const {
  const auto found = tests_.find(lanes_[program].case_name);
  return found == tests_.end() ? std::span<const LaneIndex>() : found->second;
}

void LaneHistory::for_each_case(const std::vector<LaneIndex>& lanes,
                                const std::function<void(std::span<const LaneIndex>)>& visit) const {
  for_each_stretch(lanes, [&](LaneIndex lane) { return lanes_[lane].case_name; }, visit);
}

void LaneHistory::for_each_batch(const std::vector<LaneIndex>& lanes,
                                 const std::function<void(const std::vector<LaneIndex>&)>& visit) const {
  constexpr std::size_t lanes_a_batch = 600;
  std::vector<LaneIndex> batch;
  for_each_case(lanes, [&](std::span<const LaneIndex> of_case) {
    batch.insert(batch.end(), of_case.begin(), of_case.end());
    if (batch.size() >= lanes_a_batch) visit(std::exchange(batch, {}));
  });
  if (!batch.empty()) visit(batch);
}

void LaneHistory::walk_back(const std::vector<LaneIndex>& lanes, SampleColumns columns, const Visitor& visit,
                            std::optional<RunIndex> from) const {
  Walker walker(*this, lanes, columns, visit);
  for (auto run = from ? *from + 1 : static_cast<RunIndex>(runs_.size()); run > 0 && !walker.is_done(); --run)
    walker.read(run - 1);
}

void LaneHistory::walk_forward(const std::vector<LaneIndex>& lanes, SampleColumns columns, const Visitor& visit,
                               RunIndex from) const {
  Walker walker(*this, lanes, columns, visit);
  for (RunIndex run = from; run < runs_.size() && !walker.is_done(); ++run) walker.read(run);
}

std::vector<LaneSample> LaneHistory::samples_in(RunIndex run, const std::vector<LaneIndex>& lanes,
                                                SampleColumns columns) const {
  std::vector<LaneSample> samples;
  samples.reserve(std::min<std::size_t>(lanes.size(), runs_.at(run).counts.total()));
  const Visitor keep = [&](const LaneSample& sample) {
    samples.push_back(sample);
    return Walk::on;
  };
  Walker(*this, lanes, columns, keep).read(run);
  std::ranges::sort(samples, {}, &LaneSample::lane);
  return samples;
}

LaneSample LaneHistory::sample_at(LaneIndex lane, RunIndex run) const {
  LaneSample sample{.lane = lane, .run = run};
  const auto has_it = [&, id = runs_.at(run).id](const Piece& piece) {
    return piece.may_be_in(id) && find_sample_.with(id, piece.id).next();
  };
  sample.slot = std::ranges::find_if(pieces_of(lane), has_it)->slot;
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
  sample.duration_ms = row.maybe_real(13);
  sample.gpus = row.integer(14);
  sample.gpu_share = row.maybe_real(15);
}

void LaneHistory::for_each_count(const std::function<void(const SlotCount&)>& visit, RunIndex from) const {
  auto rows =
      database_.prepare("SELECT slot, environment, status, count FROM result_groups WHERE run = ? AND count > 0");
  for (RunIndex run = from; run < runs_.size(); ++run) {
    for (rows.with(runs_[run].id); rows.next();)
      visit({run, &slots_.at(rows.integer(0)), &environments_.at(rows.integer(1)), all_statuses.at(rows.integer(2)),
             static_cast<std::uint64_t>(rows.integer(3))});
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
  // The cards that came before in a seat count as the same card, or each night's card would be a suspect.
  setting[Factor::device] = lanes_[sample.lane].latest->device;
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
          .test = std::string(lane.id.test),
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
          .gpus = std::string(text(sample.gpus)),
          .status = sample.status,
          .cause = cause_named(text(sample.cause)).value_or(Cause::none),
          .detail = std::string(text(sample.detail)),
          .attempts = sample.attempts,
          .max_ulp = sample.max_ulp,
          .output_hash = sample.output_hash,
          .code_hash = std::string(text(sample.code_hash)),
          .registers = sample.registers,
          .spill_bytes = sample.spill_bytes,
          .time_ms = sample.time_ms,
          .duration_ms = sample.duration_ms,
          .gpu_share = sample.gpu_share};
}

}  // namespace warpcheck
