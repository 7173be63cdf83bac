#pragma once

#include <algorithm>
#include <set>
#include <span>
#include <vector>

#include "history/store/factor.hpp"
#include "support/version.hpp"

namespace warpcheck {

using FactorValues = std::set<std::string_view, VersionLess>;

FactorValues values_of(const std::set<FactorSetting>& settings, Factor factor);

// An explanation of failures: every failure has one of the `bad` combinations of `factors`, and no pass does.
struct Separation {
  std::vector<Factor> factors;
  std::set<FactorSetting> bad;

  bool involves(Factor factor) const { return std::ranges::count(factors, factor) > 0; }
  // Returns this explanation, narrowed to these values of one more factor.
  Separation with(Factor factor, const std::set<FactorSetting>& values) const;
  // Returns whether `bad` holds every combination of the factors' bad values.
  bool is_product() const;
  // Returns the number of values needed to state this explanation.
  std::size_t cost() const;

  friend auto operator<=>(const Separation&, const Separation&) = default;
};

struct FailureAccount {
  std::set<FactorSetting> failures;
  // The smallest sets of factors that separate the failures from the passes, cheapest first. The list is empty if
  // nothing passes or no set of factors separates them.
  std::vector<Separation> candidates;
};

// Puts each failure in exactly one account. Returns several accounts if independent faults, such as a bad toolkit and a
// bad GPU, are simpler to state than a single fault.
std::vector<FailureAccount> explain_failures(const std::set<FactorSetting>& failures,
                                             const std::set<FactorSetting>& passes);

}  // namespace warpcheck
