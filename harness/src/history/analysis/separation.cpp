#include "history/analysis/separation.hpp"

#include <algorithm>

namespace warpcheck {
namespace {

std::vector<Separation> smallest_separations(const std::set<FactorSetting>& failures,
                                             const std::set<FactorSetting>& passes) {
  std::vector<Factor> usable;
  std::ranges::copy_if(all_factors, std::back_inserter(usable), [&](Factor factor) {
    return std::ranges::none_of(failures, [&](const FactorSetting& failure) { return failure[factor].empty(); });
  });
  std::vector<Separation> found;
  for (std::size_t size = 1; found.empty() && size <= usable.size(); ++size) {
    std::string is_chosen = std::string(usable.size() - size, 0) + std::string(size, 1);
    do {
      Separation tried;
      for (std::size_t i = 0; i < usable.size(); ++i) {
        if (is_chosen[i] != 0) tried.factors.push_back(usable[i]);
      }
      for (const FactorSetting& failure : failures) tried.bad.insert(failure.only(tried.factors));
      const auto is_bad = [&](const FactorSetting& pass) { return tried.bad.contains(pass.only(tried.factors)); };
      if (std::ranges::none_of(passes, is_bad)) found.push_back(std::move(tried));
    } while (std::ranges::next_permutation(is_chosen).found);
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
    std::set<FactorSetting> covered = failures;
    std::erase_if(covered, [&](const FactorSetting& it) { return it[factor].empty() || good.contains(it[factor]); });
    if (covered.size() > largest.size()) largest = std::move(covered);
  }
  return largest;
}

std::size_t total_cost(const std::vector<FailureAccount>& explanations) {
  std::size_t total = 0;
  for (const auto& [failures, candidates] : explanations)
    total += candidates.empty() ? failures.size() * all_factors.size() : candidates.front().cost();
  return total;
}

}  // namespace

FactorValues values_of(const std::set<FactorSetting>& settings, Factor factor) {
  FactorValues values;
  for (const FactorSetting& setting : settings) values.insert(setting[factor]);
  values.erase("");
  return values;
}

Separation Separation::with(Factor factor, const std::set<FactorSetting>& values) const {
  Separation narrowed{factors, {}};
  narrowed.factors.push_back(factor);
  for (FactorSetting setting : bad) {
    for (const FactorSetting& value : values) {
      setting[factor] = value[factor];
      narrowed.bad.insert(setting);
    }
  }
  return narrowed;
}

bool Separation::is_product() const {
  std::size_t combinations = 1;
  for (const Factor factor : factors) combinations *= values_of(bad, factor).size();
  return combinations == bad.size();
}

std::size_t Separation::cost() const {
  std::size_t values = 0;
  for (const Factor factor : factors) values += values_of(bad, factor).size();
  return is_product() ? values : bad.size() * factors.size();
}

std::vector<FailureAccount> explain_failures(const std::set<FactorSetting>& failures,
                                             const std::set<FactorSetting>& passes) {
  if (passes.empty()) return {{failures, {}}};
  std::vector<FailureAccount> whole{{failures, smallest_separations(failures, passes)}};
  auto single = largest_single_fault(failures, passes);
  if (single.empty() || single.size() == failures.size()) return whole;
  auto rest = failures;
  std::erase_if(rest, [&](const FactorSetting& failure) { return single.contains(failure); });
  auto split = explain_failures(rest, passes);
  split.insert(split.begin(), {single, smallest_separations(single, passes)});
  return total_cost(split) < total_cost(whole) ? split : whole;
}

}  // namespace warpcheck
