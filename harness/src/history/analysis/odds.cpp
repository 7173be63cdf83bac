#include "history/analysis/odds.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "history/analysis/changes.hpp"

namespace warpcheck {
namespace {

// How likely each kind of cause is before any result has been seen.
constexpr double chance_of_no_factor = 0.3;
constexpr double chance_of_a_commit = 0.3;
constexpr double chance_of_another_factor = 0.1;
constexpr double chance_of_one_more_bad_value = 0.5;
constexpr double negligible = 1e-3;

double log_beta(double a, double b) { return std::lgamma(a) + std::lgamma(b) - std::lgamma(a + b); }

// Away from its cause a test most likely never fails, but one stray failure must not clear the cause.
double log_chance_elsewhere(FailureTally tally) {
  constexpr double failed = 0.02;
  constexpr double passed = 2;
  return log_beta(failed + static_cast<double>(tally.failed), passed + static_cast<double>(tally.passed)) -
         log_beta(failed, passed);
}

// The results that have one value of a factor.
struct ValueGroup {
  std::string_view value;
  FailureTally tally;
  const LaneSample* newest = nullptr;
  const LaneSample* oldest = nullptr;

  double rate() const { return static_cast<double>(tally.failed) / static_cast<double>(tally.failed + tally.passed); }
};

class Scale {
 public:
  // `values` has the factor's value for each result, which is empty if it is not known.
  Scale(const LaneHistory& history, std::span<const LaneSample> results, Factor factor,
        std::vector<std::string_view> values)
      : history_(history), factor_(factor), values_(std::move(values)) {
    std::map<std::string_view, std::size_t> places;
    for (std::size_t n = 0; n < results.size(); ++n) {
      const auto count = is_unexpected_failure(results[n].status) ? &FailureTally::failed : &FailureTally::passed;
      ++(all_.*count);
      if (values_[n].empty()) continue;
      const auto [place, is_new] = places.try_emplace(values_[n], groups_.size());
      if (is_new) groups_.push_back({values_[n], {}, &results[n]});
      ++(groups_[place->second].tally.*count);
      groups_[place->second].oldest = &results[n];
    }
  }

  void add_to(std::vector<Suspicion>& suspicions) {
    if (groups_.size() < 2) return;
    const auto cuts = static_cast<double>(groups_.size() - 1);
    if (factor_ == Factor::revision) {
      return suspicions.push_back(weigh([&](std::size_t bad) {
        const bool matters = may_differ_by_commit(history_, *groups_[bad].newest, *groups_[bad - 1].oldest);
        return std::log(chance_of_a_commit / cuts * (matters ? 1 : negligible));
      }));
    }
    // Either the newest values are bad, as after an upgrade, or any few are.
    const Suspicion upgrade = weigh([&](std::size_t) { return std::log(chance_of_another_factor / cuts); });
    std::ranges::stable_sort(groups_, std::greater(), &ValueGroup::rate);
    const Suspicion some = weigh([&](std::size_t bad) {
      const auto chosen = static_cast<double>(bad);
      return std::log(chance_of_another_factor * (cuts + 2)) + (chosen - 1) * std::log(chance_of_one_more_bad_value) +
             log_beta(chosen + 1, cuts + 2 - chosen);
    });
    const bool has_releases = factor_ != Factor::device && factor_ != Factor::device_name && factor_ != Factor::arch;
    suspicions.push_back(has_releases && upgrade.weight > some.weight ? upgrade : some);
  }

 private:
  // Sums over how many of the first groups are bad, and describes the likeliest number.
  Suspicion weigh(const auto& log_prior) const {
    std::vector<double> weights;
    FailureTally inside;
    for (std::size_t bad = 1; bad < groups_.size(); ++bad) {
      inside.failed += groups_[bad - 1].tally.failed;
      inside.passed += groups_[bad - 1].tally.passed;
      weights.push_back(log_prior(bad) + log_chance_of(inside) +
                        log_chance_elsewhere({all_.failed - inside.failed, all_.passed - inside.passed}));
    }
    const auto best = static_cast<std::size_t>(std::ranges::max_element(weights) - weights.begin());
    double sum = 0;
    for (const double weight : weights) sum += std::exp(weight - weights[best]);

    Suspicion found{.explanation = {{factor_}, {}}, .weight = weights[best] + std::log(sum)};
    std::set<std::string_view> bad;
    for (std::size_t n = 0; n <= best; ++n) bad.insert(groups_[n].value);
    for (const std::string_view value : values_) found.covers.push_back(bad.contains(value));
    if (factor_ != Factor::revision) {
      for (const ValueGroup& group : groups_)
        (bad.contains(group.value) ? found.explanation.bad : found.good)
            .insert(FactorSetting::of(factor_, group.value));
      return found;
    }
    // The first failures may have come long after the commit that lets them happen.
    std::size_t last = weights.size() - 1;
    for (double tail = 0; last > best && (tail += std::exp(weights[last] - weights[best])) < negligible * sum;) --last;
    found.last_good = groups_[last + 1].newest->run;
    found.good = {FactorSetting::of(factor_, groups_[last + 1].value)};
    found.explanation.bad = {FactorSetting::of(factor_, groups_[best].value)};
    return found;
  }

  const LaneHistory& history_;
  Factor factor_;
  std::vector<std::string_view> values_;
  std::vector<ValueGroup> groups_;  // the newest first, until they are sorted
  FailureTally all_;
};

}  // namespace

double log_chance_of(FailureTally tally) {
  return log_beta(static_cast<double>(tally.failed) + 1, static_cast<double>(tally.passed) + 1);
}

std::vector<Suspicion> weigh_suspicions(const LaneHistory& history, std::span<const LaneSample> results) {
  std::map<std::pair<Factor, std::string_view>, std::vector<std::string_view>> columns;
  std::map<const std::string*, std::string_view> package_values;
  for (std::size_t n = 0; n < results.size(); ++n) {
    const auto set = [&](Factor factor, std::string_view package, std::string_view value) {
      if (!value.empty()) columns.try_emplace({factor, package}, results.size()).first->second[n] = value;
    };
    const FactorSetting setting = history.setting_of(results[n]);
    for (const Factor factor : all_factors) set(factor, "", setting[factor]);
    set(Factor::revision, "", history.runs()[results[n].run].revision);
    for (const auto& [name, version] : history.packages_of(results[n])) {
      std::string_view& value = package_values[&version];
      set(Factor::packages, name, value.empty() ? value = history.keep(name + ' ' + version) : value);
    }
  }
  const std::size_t failed = std::ranges::count_if(results, is_unexpected_failure, &LaneSample::status);
  std::vector<Suspicion> suspicions{
      {.covers = std::vector(results.size(), true),
       .weight = std::log(chance_of_no_factor) + log_chance_of({failed, results.size() - failed})}};
  for (auto& [key, values] : columns) Scale(history, results, key.first, std::move(values)).add_to(suspicions);
  std::ranges::stable_sort(suspicions, std::greater(), &Suspicion::weight);
  return suspicions;
}

}  // namespace warpcheck
