#include "history/analysis/case_faults.hpp"

#include <algorithm>
#include <map>

namespace warpcheck {
namespace {

// Where a case failed, which decides the passes that the failure is compared with. A clean build or a right answer on
// the CPU says nothing about a wrong answer on a GPU.
enum class FaultSite { compiler, gpu, cpu };

struct BlameFacts {
  std::set<FactorSetting> failures;
  std::set<FactorSetting> passes;
  std::multimap<FactorSetting, std::int64_t> failing_code;
  std::set<std::int64_t> passing_code;
};

class CaseFaultSearch {
 public:
  CaseFaultSearch(const LaneHistory& history, const std::vector<LaneStreak>& streaks,
                  std::span<const LaneIndex> lanes_of_case)
      : history_(history), streaks_(streaks) {
    for (const LaneIndex lane : lanes_of_case) latest_.push_back(history.sample_at(lane, *streaks[lane].verdict_run));
    // A test that passed shows that its program built and started.
    for (const LaneIndex test : history.lanes_of_tests(lanes_of_case.front())) {
      if (history.lanes()[test].slot->chosen && streaks[test].is_passing()) {
        latest_.push_back(history.sample_at(test, *streaks[test].verdict_run));
      }
    }
  }

  void add_faults(std::optional<RunIndex> only_in, std::vector<CaseFault>& faults) const {
    std::map<std::pair<Status, FaultSite>, std::vector<const LaneSample*>> kinds;
    for (const LaneSample& sample : latest_) {
      if (is_wrong(sample.status) && only_in.value_or(sample.run) == sample.run) {
        kinds[{sample.status, site_of(sample)}].push_back(&sample);
      }
    }
    for (const auto& [kind, failing] : kinds) {
      const auto [status, site] = kind;
      const BlameFacts facts = gather(site, failing);
      for (FailureAccount& account : explain_failures(facts.failures, facts.passes)) {
        CaseFault fault{.known = status == Status::xfail, .passes = facts.passes};
        for (const LaneSample* sample : failing) {
          if (account.failures.contains(setting_at(site, *sample))) fault.lanes.push_back(sample->lane);
        }
        fault.code = code_change(facts, account);
        fault.account = std::move(account);
        if (!fault.lanes.empty()) faults.push_back(std::move(fault));
      }
    }
  }

 private:
  FaultSite site_of(const LaneSample& sample) const {
    const std::string& device = sample.environment->device;
    if (device == cpu_device) return FaultSite::cpu;
    const bool in_compiler =
        history_.text(sample.cause) == name_of(Cause::build) || (device.empty() && sample.environment->driver.empty());
    return in_compiler ? FaultSite::compiler : FaultSite::gpu;
  }

  bool speaks_for(FaultSite site, const LaneSample& pass) const {
    return site_of(pass) == site || (site == FaultSite::compiler && site_of(pass) == FaultSite::gpu);
  }

  FactorSetting setting_at(FaultSite site, const LaneSample& sample) const {
    const FactorSetting setting = history_.setting_of(sample);
    if (site != FaultSite::compiler) return setting;
    return setting.only(std::array{Factor::toolkit, Factor::arch, Factor::case_hash});
  }

  BlameFacts gather(FaultSite site, const std::vector<const LaneSample*>& failing) const {
    BlameFacts facts;
    const auto add_failure = [&](const LaneSample& sample) {
      const FactorSetting& setting = *facts.failures.insert(setting_at(site, sample)).first;
      if (sample.code_hash != 0) facts.failing_code.emplace(setting, sample.code_hash);
    };
    // Returns false for a pass with the same setting as a failure, because no factor can distinguish the two.
    const auto add_pass = [&](const LaneSample& sample) {
      if (sample.code_hash != 0) facts.passing_code.insert(sample.code_hash);
      const FactorSetting setting = setting_at(site, sample);
      if (facts.failures.contains(setting)) return false;
      facts.passes.insert(setting);
      return true;
    };
    for (const LaneSample* sample : failing) {
      add_failure(*sample);
      const LaneStreak& streak = streaks_[sample->lane];
      if (streak.last_good) add_failure(history_.sample_at(sample->lane, *streak.first_bad));
    }
    // If a lane passed and then failed with the same setting, something unrecorded changed after the pass. Passes from
    // that run or earlier then prove nothing.
    std::optional<RunIndex> stale_until;
    for (const LaneSample* sample : failing) {
      const auto run = streaks_[sample->lane].last_good;
      if (run && !add_pass(history_.sample_at(sample->lane, *run)))
        stale_until = std::min(*run, stale_until.value_or(*run));
    }
    for (const LaneSample& sample : latest_) {
      if (!is_wrong(sample.status) && speaks_for(site, sample) && sample.run > stale_until) add_pass(sample);
    }
    return facts;
  }

  static CodeChange code_change(const BlameFacts& facts, const FailureAccount& account) {
    std::set<bool> also_passes;
    for (const auto& [setting, code] : facts.failing_code) {
      if (account.failures.contains(setting)) also_passes.insert(facts.passing_code.contains(code));
    }
    if (also_passes.size() != 1 || facts.passing_code.empty()) return CodeChange::unknown;
    return also_passes.contains(true) ? CodeChange::same : CodeChange::changed;
  }

  const LaneHistory& history_;
  const std::vector<LaneStreak>& streaks_;
  std::vector<LaneSample> latest_;
};

}  // namespace

std::vector<CaseFault> find_case_faults(const LaneHistory& history, const std::vector<LaneStreak>& streaks,
                                        std::optional<RunIndex> only_in) {
  const auto judged = history.lanes_where(
      [&](LaneIndex lane) { return history.lanes()[lane].slot->chosen && streaks[lane].verdict_run; });
  std::vector<CaseFault> faults;
  history.for_each_case(judged, [&](std::span<const LaneIndex> lanes) {
    if (std::ranges::any_of(lanes, [&](LaneIndex lane) { return streaks[lane].is_failing(); })) {
      CaseFaultSearch(history, streaks, lanes).add_faults(only_in, faults);
    }
  });
  return faults;
}

}  // namespace warpcheck
