#pragma once

#include <set>
#include <span>
#include <vector>

#include "history/store/factor.hpp"
#include "support/version.hpp"

namespace warpcheck {

using FactorValues = std::set<std::string_view, VersionLess>;

FactorValues values_of(const std::set<FactorSetting>& settings, Factor factor);

// Every failure has one of the `bad` combinations of `factors`, and no pass has.
struct Separation {
  std::vector<Factor> factors;
  std::set<FactorSetting> bad;

  // Whether each factor's bad values fail in every combination with the others'.
  bool is_product() const;
  // How many values it takes to state.
  std::size_t cost() const;

  friend auto operator<=>(const Separation&, const Separation&) = default;
};

struct FailureAccount {
  std::set<FactorSetting> failures;
  // The smallest sets of factors that separate, cheapest first. Empty if nothing passes or
  // nothing separates.
  std::vector<Separation> candidates;
};

// Accounts for each failure once. There are several explanations where independent faults, such
// as a bad toolkit and a bad card, are simpler to state than one.
std::vector<FailureAccount> explain_failures(const std::set<FactorSetting>& failures,
                                             const std::set<FactorSetting>& passes);

}  // namespace warpcheck
