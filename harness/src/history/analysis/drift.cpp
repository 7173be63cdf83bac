#include "history/analysis/drift.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "support/version.hpp"

namespace warpcheck {
namespace {

// A card's passes, newest first. Consecutive passes with the same output, build and driver are merged into one sample.
using OutputPeriods = std::vector<LaneSample>;
struct CardOutputs : LaneCard {
  OutputPeriods periods;
};

bool is_same_build_and_place(const LaneSample& a, const LaneSample& b) {
  return a.case_hash == b.case_hash && a.code_hash == b.code_hash &&
         (a.environment == b.environment || (a.environment->toolkit_version == b.environment->toolkit_version &&
                                             a.environment->driver == b.environment->driver));
}

bool is_unsteady(const OutputPeriods& periods) {
  return periods.size() > 1 && is_same_build_and_place(periods.back(), periods[periods.size() - 2]);
}

// The lanes must be sorted. A lane's periods are at its index less that of the first lane.
std::vector<std::vector<CardOutputs>> output_periods(const LaneHistory& history, std::vector<LaneIndex> lanes) {
  const LaneIndex first = lanes.front();
  std::vector<std::vector<CardOutputs>> periods(lanes.back() - first + 1);
  std::erase_if(lanes, [&](LaneIndex lane) { return !history.lanes()[lane].bounds.sole_output; });
  history.walk(lanes, history.newest_first(), SampleColumns::all, [&](Cards cards) {
    const LaneIndex lane = cards[0].lane;
    std::vector<CardOutputs>& outputs = periods[lane - first];
    follow_cards(outputs, cards, [](CardOutputs& card, const LaneSample& sample) {
      OutputPeriods& own = card.periods;
      if (!is_right(sample.status) || sample.output_hash.empty() || is_unsteady(own)) return;
      if (own.empty() || own.back().output_hash != sample.output_hash || !is_same_build_and_place(own.back(), sample)) {
        own.push_back(sample);
        own.back().slot = card.slot;
      }
      own.back().run = sample.run;
    });
    const bool is_known =
        history.lanes()[lane].bounds.outputs_vary()
            ? std::ranges::all_of(outputs, is_unsteady, &CardOutputs::periods)
            : std::ranges::none_of(outputs, [](const CardOutputs& card) { return card.periods.empty(); });
    return is_known ? Walk::stop : Walk::on;
  });
  return periods;
}

class CaseDriftSearch {
 public:
  CaseDriftSearch(const LaneHistory& history, std::string_view case_name) : history_(history), case_name_(case_name) {}

  void take_card(const OutputPeriods& periods) {
    if (is_unsteady(periods)) {
      const LaneSample& before = periods.back();
      const LaneSample& after = periods[periods.size() - 2];
      if (!std::exchange(unsteady_, true)) {
        add("run", history_.runs()[before.run].name, history_.runs()[after.run].name, before.max_ulp, after.max_ulp);
      }
      return;
    }
    for (std::size_t i = 0; i < periods.size(); ++i) {
      if (i > 0) take_change(periods[i], periods[i - 1]);
      if (periods[i].environment->device != cpu_device) samples_.push_back(&periods[i]);
    }
  }

  void finish(std::vector<Drift>& all) {
    const auto output = [](const LaneSample* sample) -> const std::string& { return sample->output_hash; };
    if (std::ranges::adjacent_find(samples_, std::not_equal_to(), output) != samples_.end()) compare_lanes();
    for (auto& [key, drift] : found_) all.push_back(std::move(drift));
  }

 private:
  struct Outputs {
    std::set<std::string_view> hashes;
    std::optional<std::int64_t> max_ulp;
  };

  void add(std::string_view factor, std::string_view from, std::string_view to, std::optional<std::int64_t> before,
           std::optional<std::int64_t> after) {
    const Drift fresh{case_name_, factor, std::string(from), std::string(to)};
    Drift& drift = found_.try_emplace({factor, fresh.from, fresh.to}, fresh).first->second;
    drift.max_ulp_before = std::max(drift.max_ulp_before, before);
    drift.max_ulp_after = std::max(drift.max_ulp_after, after);
  }

  // Records the changes within a lane that compare_along cannot find: the toolkit and the driver changed together, or
  // only the machine code changed.
  void take_change(const LaneSample& before, const LaneSample& after) {
    if (before.case_hash != after.case_hash || before.output_hash == after.output_hash) return;
    const StoredEnvironment& was = *before.environment;
    const StoredEnvironment& is = *after.environment;
    const bool new_toolkit = was.toolkit_version != is.toolkit_version;
    if (new_toolkit && was.driver != is.driver) {
      add("toolkit+driver", fmt::format("{}+{}", was.toolkit_value, was.driver),
          fmt::format("{}+{}", is.toolkit_value, is.driver), before.max_ulp, after.max_ulp);
    } else if (!new_toolkit && was.driver == is.driver) {
      add("code_hash", history_.text(before.code_hash), history_.text(after.code_hash), before.max_ulp, after.max_ulp);
    }
  }

  void compare_lanes() {
    using enum Factor;
    compare_along(toolkit, {case_hash, arch, device, driver});
    const std::size_t before_hardware = found_.size();
    compare_along(arch, {case_hash, toolkit, device, driver});
    compare_along(driver, {case_hash, toolkit, arch, device_name});
    compare_along(device, {case_hash, toolkit, arch, device_name, driver});
    compare_along(device_name, {case_hash, toolkit, arch, driver});
    // With `native`, or with a different driver for each GPU model, the model never varies alone, so fewer factors are
    // held fixed.
    if (found_.size() == before_hardware) compare_along(device_name, {case_hash, toolkit});
  }

  void compare_along(Factor varied, const std::vector<Factor>& held) {
    std::map<FactorSetting, std::map<std::string_view, Outputs, VersionLess>> rows;
    for (const LaneSample* sample : samples_) {
      const FactorSetting setting = history_.setting_of(*sample);
      if (setting[varied].empty()) continue;
      Outputs& outputs = rows[setting.only(held)][setting[varied]];
      outputs.hashes.insert(sample->output_hash);
      outputs.max_ulp = std::max(outputs.max_ulp, sample->max_ulp);
    }
    for (const auto& [setting, row] : rows) {
      for (auto from = row.begin(), to = std::next(from); to != row.end(); from = to++) {
        const auto& hashes = from->second.hashes;
        if (std::ranges::find_first_of(hashes, to->second.hashes) != hashes.end()) continue;
        add(name_of(varied), from->first, to->first, from->second.max_ulp, to->second.max_ulp);
      }
    }
  }

  const LaneHistory& history_;
  std::string_view case_name_;
  bool unsteady_ = false;
  std::vector<const LaneSample*> samples_;
  std::map<std::tuple<std::string_view, std::string, std::string>, Drift> found_;
};

bool drift_less(const Drift& a, const Drift& b) {
  if (a.factor != b.factor) return a.factor > b.factor;
  if (a.to != b.to) return VersionLess()(a.to, b.to);
  return a.from != b.from ? VersionLess()(a.from, b.from) : VersionLess()(a.case_name, b.case_name);
}

}  // namespace

std::vector<Drift> find_drift(const LaneHistory& history) {
  std::vector<Drift> found;
  history.for_each_batch(history.chosen_lanes(), [&](const std::vector<LaneIndex>& batch) {
    const auto periods = output_periods(history, batch);
    history.for_each_case(batch, [&](std::span<const LaneIndex> of_case) {
      CaseDriftSearch search(history, history.lanes()[of_case.front()].case_name);
      for (const LaneIndex lane : of_case) {
        for (const CardOutputs& card : periods[lane - batch.front()]) search.take_card(card.periods);
      }
      search.finish(found);
    });
  });
  std::ranges::sort(found, drift_less);
  return found;
}

}  // namespace warpcheck
