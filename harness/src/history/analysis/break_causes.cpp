#include "history/analysis/break_causes.hpp"

#include <algorithm>

#include "history/analysis/changes.hpp"

namespace warpcheck {
namespace {

// The results on either side of the moment at which a fault first showed.
class Break {
 public:
  Break(const LaneHistory& history, LaneSample good, const Streak& streak)
      : history_(history),
        good_(std::move(good)),
        bad_(history.sample_at(streak, *streak.first_bad)),
        latest_(history.sample_at(streak, *streak.verdict_run)) {}

  void explain(const std::vector<LaneSample>& passes, CaseFault& fault) const {
    fault.last_good = good_.run;
    fault.first_bad = bad_.run;
    std::vector<Separation> alone;
    std::vector<Separation> lacking;
    for (const Separation& old : fault.explanations) (held_before(old) ? lacking : alone).push_back(old);
    const bool is_explained = !alone.empty();
    const std::optional<bool> passes_at_good_commit = retrial();

    std::vector<Separation> joint;
    for (const Factor factor : {Factor::packages, Factor::revision}) {
      const std::set<FactorSetting> values = new_values(factor, fault.passes);
      // An edit of the case is the commit itself.
      const bool adds_nothing = !may_differ_by_commit(history_, good_, bad_) || good_.case_hash != bad_.case_hash;
      if (values.empty() || (factor == Factor::revision &&
                             (passes_at_good_commit == false || (adds_nothing && !fault.explanations.empty()))))
        continue;
      std::set<FactorSetting> passes_with_it;
      for (const LaneSample& pass : passes) {
        if (has_all(pass, factor, values)) passes_with_it.insert(history_.setting_of(pass));
      }
      if (passes_with_it.empty()) {
        alone.push_back({{factor}, values});
      } else if (!is_explained) {
        for (const Separation& other : lacking) joint.push_back(other.with(factor, values));
      } else if (const auto accounts = explain_failures(fault.failures, passes_with_it); accounts.size() == 1) {
        const auto& others = accounts[0].candidates;
        const auto other = std::ranges::find_if(others, [&](const Separation& it) { return held_before(it); });
        if (other != others.end()) joint.push_back(other->with(factor, values));
      }
    }
    fault.explanations = std::move(alone);
    std::ranges::copy(joint.empty() ? lacking : joint, std::back_inserter(fault.explanations));
    const auto is_the_commit = [](const Separation& it) { return it.involves(Factor::revision); };
    if (passes_at_good_commit == true && std::ranges::any_of(fault.explanations, is_the_commit))
      std::erase_if(fault.explanations, std::not_fn(is_the_commit));
  }

 private:
  // Such an explanation cannot say why the fault began. A card can, since it may go bad.
  bool held_before(const Separation& explanation) const {
    return !explanation.involves(Factor::device) &&
           explanation.bad.contains(history_.setting_of(good_).only(explanation.factors));
  }

  // Returns the factor's values that came with the break, and adds those that went to `passes`.
  std::set<FactorSetting> new_values(Factor factor, std::set<FactorSetting>& passes) const {
    const std::vector<Difference> since = changed_between(history_, bad_, latest_);
    std::set<FactorSetting> values;
    for (const auto& [field, before, after] : changed_between(history_, good_, bad_)) {
      const bool was_undone = std::ranges::count(since, Difference{field, after, before}) > 0;
      if (field != name_of(factor) || was_undone) continue;
      values.insert(FactorSetting::of(factor, history_.keep(after)));
      passes.insert(FactorSetting::of(factor, history_.keep(before)));
    }
    return values;
  }

  bool has_all(const LaneSample& pass, Factor factor, const std::set<FactorSetting>& values) const {
    if (factor == Factor::revision) return pass.run >= bad_.run && !history_.runs()[pass.run].is_aside;
    return !history_.packages_of(pass).empty() &&
           std::ranges::none_of(changed_between(history_, pass, bad_), [&](const Difference& difference) {
             return values.contains(FactorSetting::of(factor, difference.after));
           });
  }

  // Returns how the good commit did, if somebody has run it again in the failure's surroundings.
  std::optional<bool> retrial() const {
    std::vector<RunIndex> runs = history_.newest_first();
    std::erase_if(runs, [&](RunIndex run) {
      return run <= bad_.run || history_.runs()[run].revision != history_.runs()[good_.run].revision;
    });
    std::optional<bool> has_passed;
    history_.walk({bad_.lane}, runs, SampleColumns::all, [&](Cards cards) {
      for (const LaneSample& sample : cards) {
        if (sample.environment == bad_.environment && is_checked(sample.status) &&
            changed_packages(history_.packages_of(sample), history_.packages_of(bad_)).empty())
          has_passed = is_right(sample.status);
      }
      return has_passed ? Walk::stop : Walk::on;
    });
    return has_passed;
  }

  const LaneHistory& history_;
  LaneSample good_;
  LaneSample bad_;
  LaneSample latest_;
};

}  // namespace

void weigh_the_break(const LaneHistory& history, std::vector<LaneSample> passes, CaseFault& fault) {
  const Streak& first = *std::ranges::min_element(fault.lanes, {}, [](const Streak& streak) {
    return std::tuple(!streak.last_good, streak.first_bad, ~streak.last_good.value_or(0));
  });
  for (const Streak& streak : fault.lanes) {
    if (streak.last_good) passes.push_back(history.sample_at(streak, *streak.last_good));
  }
  if (first.last_good) return Break(history, history.sample_at(first, *first.last_good), first).explain(passes, fault);
  // A lane that has never passed may have taken another's place, as with a new toolkit.
  const auto newest = std::ranges::max_element(passes, {}, &LaneSample::run);
  if (newest != passes.end() && newest->run < first.first_bad) Break(history, *newest, first).explain(passes, fault);
}

}  // namespace warpcheck
