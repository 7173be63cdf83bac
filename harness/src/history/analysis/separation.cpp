#include "history/analysis/separation.hpp"

#include <algorithm>
#include <bit>
#include <optional>

namespace warpcheck {
namespace {

std::optional<Separation> separate_by(const std::vector<Factor>& factors, const std::set<FactorSetting>& failures,
                                      const std::set<FactorSetting>& passes) {
  Separation separation{factors, {}};
  for (const FactorSetting& failure : failures) {
    separation.bad.insert(failure.only(factors));
  }
  const auto is_bad = [&](const FactorSetting& pass) { return separation.bad.contains(pass.only(factors)); };
  return std::ranges::any_of(passes, is_bad) ? std::nullopt : std::optional(separation);
}

std::vector<Factor> factors_known_for(const std::set<FactorSetting>& failures) {
  std::vector<Factor> known;
  for (const Factor factor : all_factors) {
    if (std::ranges::none_of(failures, [&](const FactorSetting& s) { return s[factor].empty(); })) {
      known.push_back(factor);
    }
  }
  return known;
}

std::vector<Separation> smallest_separations(const std::set<FactorSetting>& failures,
                                             const std::set<FactorSetting>& passes) {
  const auto usable = factors_known_for(failures);
  std::vector<Separation> found;
  for (int size = 1; found.empty() && size <= std::ssize(usable); ++size) {
    for (unsigned subset = 1; subset < 1U << usable.size(); ++subset) {
      if (std::popcount(subset) != size) {
        continue;
      }
      std::vector<Factor> factors;
      for (std::size_t i = 0; i < usable.size(); ++i) {
        if ((subset >> i & 1U) != 0) {
          factors.push_back(usable[i]);
        }
      }
      if (auto separation = separate_by(factors, failures, passes)) {
        found.push_back(std::move(*separation));
      }
    }
  }
  std::ranges::sort(found, {}, [](const Separation& s) { return std::pair(s.cost(), s.factors); });
  return found;
}

// Returns the largest set of failures that a single factor explains, through values of that factor that no pass has.
std::set<FactorSetting> largest_single_fault(const std::set<FactorSetting>& failures,
                                             const std::set<FactorSetting>& passes) {
  std::set<FactorSetting> largest;
  for (const Factor factor : all_factors) {
    const auto good = values_of(passes, factor);
    std::set<FactorSetting> covered;
    for (const FactorSetting& failure : failures) {
      if (!failure[factor].empty() && !good.contains(failure[factor])) {
        covered.insert(failure);
      }
    }
    if (covered.size() > largest.size()) {
      largest = std::move(covered);
    }
  }
  return largest;
}

std::size_t total_cost(const std::vector<FailureAccount>& explanations) {
  std::size_t total = 0;
  for (const auto& [failures, candidates] : explanations) {
    total += candidates.empty() ? failures.size() * all_factors.size() : candidates.front().cost();
  }
  return total;
}

}  // namespace

FactorValues values_of(const std::set<FactorSetting>& settings, Factor factor) {
  FactorValues values;
  for (const FactorSetting& setting : settings) {
    if (!setting[factor].empty()) {
      values.insert(setting[factor]);
    }
  }
  return values;
}

bool Separation::is_product() const {
  std::size_t combinations = 1;
  for (const Factor factor : factors) {
    combinations *= values_of(bad, factor).size();
  }
  return combinations == bad.size();
}

std::size_t Separation::cost() const {
  if (!is_product()) {
    return bad.size() * factors.size();
  }
  std::size_t values = 0;
  for (const Factor factor : factors) {
    values += values_of(bad, factor).size();
  }
  return values;
}

std::vector<FailureAccount> explain_failures(const std::set<FactorSetting>& failures,
                                             const std::set<FactorSetting>& passes) {
  if (passes.empty()) {
    return {{failures, {}}};
  }
  std::vector<FailureAccount> whole{{failures, smallest_separations(failures, passes)}};
  auto single = largest_single_fault(failures, passes);
  if (single.empty() || single.size() == failures.size()) {
    return whole;
  }
  auto rest = failures;
  std::erase_if(rest, [&](const FactorSetting& failure) { return single.contains(failure); });
  auto split = explain_failures(rest, passes);
  split.insert(split.begin(), {single, smallest_separations(single, passes)});
  return total_cost(split) < total_cost(whole) ? split : whole;
}

}  // namespace warpcheck
