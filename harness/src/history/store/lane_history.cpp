#include "history/store/lane_history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "history/store/main_line.hpp"
#include "history/store/slot_choice.hpp"
#include "history/store/toolkit_names.hpp"
#include "support/version.hpp"

namespace warpcheck {
namespace {

std::string select_samples(SampleColumns columns, std::string_view lanes) {
  return fmt::format("SELECT lane, status, time_ms{}{}{} FROM result_rows WHERE run = ? AND lane {}",
                     columns >= SampleColumns::brief ? ", registers, spill_bytes" : "",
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
  Walker(const LaneHistory& history, const std::vector<LaneIndex>& lanes, SampleColumns columns)
      : history_(history),
        columns_(columns),
        scan_(history.database_.prepare(select_samples(columns, "BETWEEN ? AND ?"))),
        lanes_(lanes.size()),
        open_lanes_(lanes.size()) {
    for (std::size_t n = 0; n < lanes.size(); ++n) {
      for (const Piece& piece : history.pieces_of(lanes[n])) pieces_.push_back({piece, &lanes_[n]});
    }
    std::ranges::sort(pieces_, {}, &WalkedPiece::id);
  }

  bool is_done() const { return open_lanes_ == 0; }

  void read(RunIndex run, const Visitor& visit) {
    if (std::exchange(has_closed_, false))
      std::erase_if(pieces_, [](const WalkedPiece& piece) { return !piece.walked->is_open; });
    const StoredRun& stored = history_.runs_[run];
    // If the run has fewer results than there are pieces, scanning the run is cheaper than filtering the pieces.
    if (stored.counts.total() < pieces_.size()) {
      scan(run, pieces_);
    } else {
      wanted_.clear();
      std::ranges::copy_if(pieces_, std::back_inserter(wanted_), [&](const Piece& piece) {
        return piece.arrival <= stored.id && stored.id <= piece.highest_run;
      });
      constexpr std::int64_t rows_a_seek_costs = 4;
      for (auto first = wanted_.begin(), end = first; first != wanted_.end(); first = end) {
        while (++end != wanted_.end() && end->id - (end - 1)->id <= rows_a_seek_costs) continue;
        scan(run, {first, end});
      }
    }
    std::ranges::sort(met_);
    for (WalkedLane* lane : std::exchange(met_, {})) {
      if (visit(lane->cards) == Walk::stop) {
        *lane = {.is_open = false};
        has_closed_ = true;
        --open_lanes_;
      }
      lane->cards.clear();
    }
  }

 private:
  struct WalkedLane {
    std::vector<LaneSample> cards;
    bool is_open = true;
  };
  struct WalkedPiece : Piece {
    WalkedLane* walked = nullptr;
  };

  void scan(RunIndex run, std::span<const WalkedPiece> pieces) {
    auto at = pieces.begin();
    for (scan_.with(history_.runs_[run].id, at->id, pieces.back().id); scan_.next();) {
      const std::int64_t id = scan_.integer(0);
      if (at->id < id && (++at)->id < id) at = std::ranges::lower_bound(at, pieces.end(), id, {}, &WalkedPiece::id);
      if (at->id != id) continue;
      std::vector<LaneSample>& cards = at->walked->cards;
      if (cards.empty()) met_.push_back(at->walked);
      static_cast<LaneCard&>(cards.emplace_back()) = *at;
      history_.read_sample(scan_, columns_, run, cards.back());
    }
  }

  const LaneHistory& history_;
  SampleColumns columns_;
  SqlStatement scan_;
  std::vector<WalkedLane> lanes_;
  std::size_t open_lanes_;
  bool has_closed_ = false;
  std::vector<WalkedPiece> pieces_;  // sorted by id
  std::vector<WalkedPiece> wanted_;
  std::vector<WalkedLane*> met_;
};

LaneHistory::LaneHistory(const HistoryDatabase& database, const HistoryFilter& filter)
    : database_(database),
      find_sample_(database.prepare(select_samples(SampleColumns::all, "= ?"))),
      find_text_(database.prepare("SELECT text FROM texts WHERE id = ?")) {
  load_runs(filter);
  load_environments();
  load_cases(filter);
  load_lanes(load_slots(filter.selection));
}

void LaneHistory::load_runs(const HistoryFilter& filter) {
  runs_ = stored_runs(database_);
  if (filter.label) std::erase_if(runs_, [&](const StoredRun& run) { return run.label != filter.label; });
  if (!filter.last_run.empty()) runs_.resize(run_named(filter.last_run) + 1);
  mark_runs_aside(runs_);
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

// Returns the slot of the lanes that each row of `slots` belongs to.
std::map<std::int64_t, const StoredSlot*> LaneHistory::load_slots(const Selection& selection) {
  std::multimap<std::pair<std::string_view, std::string_view>, const StoredEnvironment*> places;
  std::map<std::string_view, std::int64_t> latest_places;  // of each card, since a driver may rename its model
  std::map<std::string_view, std::string_view> toolkits;
  bool may_be_renamed = false;
  for (const auto& [id, place] : environments_) {
    places.insert({{place.toolkit, place.device}, &place});
    latest_places[place.device] = std::max(latest_places[place.device], id);
    may_be_renamed |= toolkits.emplace(place.toolkit_version, place.toolkit).first->second != place.toolkit;
  }
  const auto renamed = may_be_renamed ? latest_toolkit_names(database_) : std::map<std::string, std::string>();

  std::map<StoredSlot, std::vector<std::int64_t>, decltype(&slot_less)> ids_by_line(slot_less);
  for (auto rows = database_.prepare("SELECT id, toolkit, arch, device, driver_name FROM slots"); rows.next();) {
    StoredSlot& slot = slots_[rows.integer(0)] = {Slot{rows.text(1), rows.text(2), rows.text(3), rows.text(4)}};
    const auto [first, last] = places.equal_range({slot.toolkit, slot.device});
    slot.chosen = std::any_of(first, last, [&](const auto& p) { return chooses_slot(selection, slot, *p.second); });
    StoredSlot line = slot;
    if (renamed.contains(slot.toolkit)) line.toolkit = renamed.at(slot.toolkit);
    if (first != last) {
      slot.card = static_cast<int>(latest_places.at(slot.device));
      line.device = model_of(slot.device, environments_.at(slot.card).device_name);
    }
    ids_by_line[line].push_back(rows.integer(0));
  }
  std::map<std::int64_t, const StoredSlot*> lines;
  lines_.reserve(ids_by_line.size());
  for (const auto& [line, ids] : ids_by_line) {
    lines_.push_back(line);
    for (const std::int64_t id : ids) lines[id] = &lines_.back();
  }
  return lines;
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

void LaneHistory::load_lanes(const std::map<std::int64_t, const StoredSlot*>& lines) {
  struct Row {
    const StoredSlot* line;
    Piece piece;
    LaneBounds bounds;
  };
  auto rows = database_.prepare(fmt::format("SELECT id, slot, {} FROM lanes WHERE case_id = ?", LaneBounds::columns));
  std::vector<Row> found;
  for (const StoredCase& stored : cases_) {
    found.clear();
    for (rows.with(stored.id); rows.next();) {
      const LaneBounds bounds = LaneBounds::read(rows, 2);
      const LaneCard card{0, &slots_.at(rows.integer(1)), bounds.lowest_run};
      found.push_back(
          {lines.at(rows.integer(1)), Piece{card, rows.integer(0), bounds.highest_run, bounds.least_time}, bounds});
    }
    // `lines_` is sorted, so ordering the lanes by the pointer orders them by slot.
    std::ranges::sort(found, {}, &Row::line);
    for_each_stretch(found, std::mem_fn(&Row::line), [&](std::span<const Row> alike) {
      const auto index = static_cast<LaneIndex>(lanes_.size());
      first_pieces_.push_back(pieces_.size());
      lanes_.push_back({stored.name, TestId::ending_in(stored.name, stored.test), alike[0].line, alike[0].bounds});
      if (!stored.test.empty()) tests_[lanes_.back().id.instance].push_back(index);
      for (const Row& row : alike) {
        lanes_.back().bounds.widen(row.bounds);
        pieces_.emplace_back(row.piece).lane = index;
      }
    });
  }
  first_pieces_.push_back(pieces_.size());
}

std::vector<RunIndex> LaneHistory::newest_first() const {
  std::vector<RunIndex> runs(runs_.size());
  std::iota(runs.rbegin(), runs.rend(), 0);
  return runs;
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

std::vector<LaneIndex> LaneHistory::all_lanes() const {
  return lanes_where([](LaneIndex) { return true; });
}

std::vector<LaneIndex> LaneHistory::chosen_lanes() const {
  return lanes_where([&](LaneIndex lane) { return lanes_[lane].slot->chosen; });
}

std::span<const LaneIndex> LaneHistory::lanes_of_tests(LaneIndex program) const {
  const auto found = tests_.find(lanes_[program].case_name);
  return found == tests_.end() ? std::span<const LaneIndex>() : found->second;
}

std::vector<LaneIndex> LaneHistory::finer_lanes(LaneIndex lane) const {
  const Slot& own = *lanes_[lane].slot;
  std::vector<LaneIndex> finer(lanes_of_tests(lane).begin(), lanes_of_tests(lane).end());
  for (LaneIndex next = lane + 1;
       own.device.empty() && next < lanes_.size() && lanes_[next].case_name == lanes_[lane].case_name; ++next)
    finer.push_back(next);
  std::erase_if(finer, [&](LaneIndex other) {
    return own != *lanes_[other].slot && own != lanes_[other].slot->without_device();
  });
  return finer;
}

void LaneHistory::for_each_case(const std::vector<LaneIndex>& lanes,
                                const std::function<void(std::span<const LaneIndex>)>& visit) const {
  for_each_stretch(lanes, [&](LaneIndex lane) { return lanes_[lane].case_name; }, visit);
}

void LaneHistory::for_each_batch(const std::vector<LaneIndex>& lanes,
                                 const std::function<void(const std::vector<LaneIndex>&)>& visit) const {
  constexpr std::size_t lanes_a_batch = 200;
  std::vector<LaneIndex> batch;
  for_each_case(lanes, [&](std::span<const LaneIndex> of_case) {
    batch.insert(batch.end(), of_case.begin(), of_case.end());
    if (batch.size() >= lanes_a_batch) visit(std::exchange(batch, {}));
  });
  if (!batch.empty()) visit(batch);
}

void LaneHistory::walk(const std::vector<LaneIndex>& lanes, std::span<const RunIndex> runs, SampleColumns columns,
                       const Visitor& visit) const {
  Walker walker(*this, lanes, columns);
  for (auto run = runs.begin(); run != runs.end() && !walker.is_done(); ++run) walker.read(*run, visit);
}

std::vector<LaneSample> LaneHistory::samples_in(RunIndex run, const std::vector<LaneIndex>& lanes,
                                                SampleColumns columns) const {
  std::vector<LaneSample> samples;
  samples.reserve(std::min<std::size_t>(lanes.size(), runs_.at(run).counts.total()));
  walk(lanes, {&run, 1}, columns, [&](Cards cards) {
    samples.insert(samples.end(), cards.begin(), cards.end());
    return Walk::stop;
  });
  return samples;
}

LaneSample LaneHistory::sample_at(const LaneCard& card, RunIndex run) const {
  const std::int64_t id = runs_.at(run).id;
  std::vector<LaneSample> found;
  for (const bool is_own : {true, false}) {
    for (const Piece& piece : pieces_of(card.lane)) {
      if ((piece.slot->card == card.slot->card) != is_own || id < piece.arrival || id > piece.highest_run ||
          !find_sample_.with(id, piece.id).next())
        continue;
      read_sample(find_sample_, SampleColumns::all, run, found.emplace_back(LaneSample{piece}));
    }
    if (!found.empty()) break;
  }
  return std::ranges::min(found, {}, [&](const LaneSample& sample) { return distance_from(card, sample); });
}

void LaneHistory::read_sample(const SqlStatement& row, SampleColumns columns, RunIndex run, LaneSample& sample) const {
  sample.run = run;
  sample.run_id = runs_[run].id;
  sample.status = all_statuses.at(row.integer(1));
  sample.time_ms = row.maybe_real(2);
  if (columns == SampleColumns::timed) return;
  sample.registers = row.maybe_integer(3);
  sample.spill_bytes = row.maybe_integer(4);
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

std::string_view LaneHistory::text(std::int64_t id) const {
  if (id == 0) return {};
  const auto [entry, is_new] = texts_.try_emplace(id);
  if (is_new && find_text_.with(id).next()) entry->second = find_text_.text(0);
  return entry->second;
}

const Packages& LaneHistory::packages_of(const LaneSample& sample) const {
  static const Packages unknown;
  const auto [loaded, is_new] = packages_.try_emplace(sample.run);
  for (RunPart& part : is_new ? parts_of(database_, runs_[sample.run]) : std::vector<RunPart>()) {
    for (auto& [instance, by_toolkit] : part.packages) {
      for (auto& [toolkit, packages] : by_toolkit) loaded->second[{part.host, instance, toolkit}].merge(packages);
    }
  }
  if (loaded->second.empty()) return unknown;
  const auto found = loaded->second.find(
      {sample.environment->host, std::string(lanes_[sample.lane].id.instance), sample.environment->toolkit});
  return found == loaded->second.end() ? unknown : found->second;
}

FactorSetting LaneHistory::setting_of(const LaneSample& sample) const {
  FactorSetting setting;
  setting[Factor::toolkit] = sample.environment->toolkit_value;
  setting[Factor::driver] = sample.environment->driver;
  setting[Factor::arch] = lanes_[sample.lane].slot->arch;
  setting[Factor::device_name] = sample.environment->device_name;
  setting[Factor::device] = sample.slot->device;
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
