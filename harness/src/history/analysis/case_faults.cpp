#include "history/analysis/case_faults.hpp"

#include <algorithm>
#include <map>

#include "history/analysis/break_causes.hpp"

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
      : history_(history), streaks_(streaks) {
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

  std::vector<CaseFault> faults(std::optional<RunIndex> only_in) const {
    std::vector<CaseFault> faults;
    std::map<std::pair<Status, FaultSite>, std::vector<const Evidence*>> kinds;
    for (const Evidence& sample : latest_) {
      if (is_steady_failure(sample.status) && only_in.value_or(sample.run) == sample.run) {
        kinds[{sample.status, site_of(sample)}].push_back(&sample);
      }
    }
    for (const auto& [kind, failing] : kinds) {
      const auto [status, site] = kind;
      const BlameFacts facts = facts_about(site, failing);
      for (FailureAccount& account : explain_failures(facts.failures, facts.passes)) {
        CaseFault fault{.known = status == Status::xfail, .failures = account.failures, .passes = facts.passes};
        for (const Evidence* sample : failing) {
          if (account.failures.contains(setting_at(site, *sample))) fault.lanes.push_back(*sample->streak);
        }
        if (fault.lanes.empty()) continue;
        fault.code = code_change(facts, account);
        std::ranges::copy_if(account.candidates, std::back_inserter(fault.explanations),
                             [&](const Separation& other) { return other.cost() == account.candidates[0].cost(); });
        weigh_the_break(history_, passes_at(site), fault);
        if (fault.explanations.empty()) fault.explanations.emplace_back();
        if (site == FaultSite::gpu) weigh_the_cards(fault);
        faults.push_back(std::move(fault));
      }
    }
    return faults;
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

  BlameFacts facts_about(FaultSite site, const std::vector<const Evidence*>& failing) const {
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
      if (!is_steady_failure(sample.status) && speaks_for(site, sample) && sample.run >= fresh_from) add_pass(sample);
    }
    return facts;
  }

  std::vector<LaneSample> passes_at(FaultSite site) const {
    std::vector<LaneSample> passes;
    std::ranges::copy_if(latest_, std::back_inserter(passes), [&](const Evidence& sample) {
      return !is_steady_failure(sample.status) && speaks_for(site, sample);
    });
    return passes;
  }

  // Where cards take turns, one is cleared by the next one's failure, and is suspect until another has had its turn.
  void weigh_the_cards(CaseFault& fault) const {
    std::set<FactorSetting> failed;
    std::set<FactorSetting> untried;
    const auto card_of = [](const LaneCard& card) { return FactorSetting::of(Factor::device, card.slot->device); };
    bool has_spread = false;
    for (const Streak& streak : fault.lanes) {
      failed.insert(card_of(streak));
      has_spread |= history_.sample_at(streak, *streak.first_bad).slot->card != streak.slot->card;
      if (streak.last_good) untried.insert(card_of(history_.sample_at(streak, *streak.last_good)));
      for (const Streak& other : streaks_[streak.lane]) {
        if (other.is_passing() && other.verdict_run < streak.first_bad) untried.insert(card_of(other));
      }
    }
    untried.erase(*failed.begin());
    const auto is_the_card = [](const Separation& it) { return it.involves(Factor::device); };
    if (has_spread && !std::ranges::all_of(fault.explanations, is_the_card)) {
      std::erase_if(fault.explanations, is_the_card);
    } else if (!has_spread && failed.size() == 1 && !untried.empty() &&
               std::ranges::none_of(fault.explanations, is_the_card)) {
      fault.explanations.push_back({{Factor::device}, failed});
      fault.passes.merge(untried);
    }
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
  const Streaks& streaks_;
  std::vector<Evidence> latest_;
};

}  // namespace

std::vector<CaseFault> find_steady_faults(const LaneHistory& history, const Streaks& streaks,
                                          std::span<const LaneIndex> lanes_of_case, std::optional<RunIndex> only_in) {
  const auto fails = [&](LaneIndex lane) { return std::ranges::any_of(streaks[lane], &Streak::is_failing); };
  if (std::ranges::none_of(lanes_of_case, fails)) return {};
  return CaseFaultSearch(history, streaks, lanes_of_case).faults(only_in);
}

}  // namespace warpcheck
