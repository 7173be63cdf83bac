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

struct Evidence : LaneSample {
  const Streak* streak = nullptr;
};

class CaseFaultSearch {
 public:
  CaseFaultSearch(const LaneHistory& history, const Streaks& streaks, std::span<const LaneIndex> lanes_of_case)
      : history_(history) {
    for (const LaneIndex lane : lanes_of_case) {
      for (const Streak& streak : streaks[lane]) {
        if (streak.verdict_run) latest_.push_back(evidence(streak, *streak.verdict_run));
      }
    }
    // A test that passed shows that its program built and started.
    for (const LaneIndex test : history.lanes_of_tests(lanes_of_case.front())) {
      for (const Streak& streak : streaks[test]) {
        if (streak.slot->chosen && streak.is_passing()) latest_.push_back(evidence(streak, *streak.verdict_run));
      }
    }
  }

  void add_faults(std::optional<RunIndex> only_in, std::vector<CaseFault>& faults) const {
    std::map<std::pair<Status, FaultSite>, std::vector<const Evidence*>> kinds;
    for (const Evidence& sample : latest_) {
      if (is_wrong(sample.status) && only_in.value_or(sample.run) == sample.run) {
        kinds[{sample.status, site_of(sample)}].push_back(&sample);
      }
    }
    for (const auto& [kind, failing] : kinds) {
      const auto [status, site] = kind;
      const BlameFacts facts = gather(site, failing);
      for (FailureAccount& account : explain_failures(facts.failures, facts.passes)) {
        CaseFault fault{.known = status == Status::xfail, .passes = facts.passes};
        for (const Evidence* sample : failing) {
          if (account.failures.contains(setting_at(site, *sample))) fault.lanes.push_back(sample->streak);
        }
        fault.code = code_change(facts, account);
        fault.account = std::move(account);
        if (!fault.lanes.empty()) faults.push_back(std::move(fault));
      }
    }
  }

 private:
  // The cards that came before one count as that card, or each night's card would be a suspect.
  Evidence evidence(const Streak& streak, RunIndex run) const {
    Evidence found{history_.sample_at(streak, run), &streak};
    found.slot = streak.slot;
    return found;
  }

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

  BlameFacts gather(FaultSite site, const std::vector<const Evidence*>& failing) const {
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
    for (const Evidence* sample : failing) {
      add_failure(*sample);
      if (sample->streak->last_good) add_failure(evidence(*sample->streak, *sample->streak->first_bad));
    }
    // If a lane passed and then failed with the same setting, something unrecorded changed in between. Passes from
    // before the failure then prove nothing.
    std::optional<RunIndex> fresh_from;
    for (const Evidence* sample : failing) {
      const Streak& streak = *sample->streak;
      if (streak.last_good && !add_pass(evidence(streak, *streak.last_good)))
        fresh_from = std::min(*streak.first_bad, fresh_from.value_or(*streak.first_bad));
    }
    for (const LaneSample& sample : latest_) {
      if (!is_wrong(sample.status) && speaks_for(site, sample) && sample.run >= fresh_from) add_pass(sample);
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
  std::vector<Evidence> latest_;
};

}  // namespace

std::vector<CaseFault> find_case_faults(const LaneHistory& history, const Streaks& streaks,
                                        std::optional<RunIndex> only_in) {
  std::vector<CaseFault> faults;
  history.for_each_case(history.chosen_lanes(), [&](std::span<const LaneIndex> lanes) {
    if (std::ranges::any_of(lanes,
                            [&](LaneIndex lane) { return std::ranges::any_of(streaks[lane], &Streak::is_failing); })) {
      CaseFaultSearch(history, streaks, lanes).add_faults(only_in, faults);
    }
  });
  return faults;
}

}  // namespace warpcheck
