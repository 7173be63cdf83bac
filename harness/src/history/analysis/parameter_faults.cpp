#include "history/analysis/parameter_faults.hpp"

#include <algorithm>
#include <map>

#include "support/text.hpp"

namespace warpcheck {
namespace {

using Bindings = std::vector<std::pair<std::string, std::string>>;
// A case's name without its parameters, and a test's name.
using FamilyName = std::pair<std::string_view, std::string_view>;

struct CaseFamily {
  std::vector<CaseFault*> faults;
  std::vector<Bindings> passing;
};

FamilyName family_of(const TestId& id) { return {id.without_parameters(), id.test}; }

// Returns "ftz=true,n=1" for each instance, with only the named parameters.
std::set<std::string> values_among(const std::vector<Bindings>& instances, const std::set<std::string>& names) {
  std::set<std::string> values;
  for (const Bindings& bindings : instances) {
    std::vector<std::string> words;
    for (const auto& [name, value] : bindings) {
      if (names.contains(name)) words.push_back(name + "=" + value);
    }
    values.insert(join(words, ","));
  }
  return values;
}

// Drops each parameter that is not needed to tell the failures from the passes.
std::set<std::string> telling_parameters(const std::vector<Bindings>& failing, const std::vector<Bindings>& passing) {
  std::set<std::string> names;
  for (const Bindings& bindings : failing) {
    for (const auto& [name, value] : bindings) names.insert(name);
  }
  for (const std::string& name : std::set(names)) {
    names.erase(name);
    const std::set<std::string> good = values_among(passing, names);
    if (std::ranges::any_of(values_among(failing, names), [&](const std::string& bad) { return good.contains(bad); }))
      names.insert(name);
  }
  return names;
}

void explain_family(const LaneHistory& history, const CaseFamily& family) {
  std::vector<Bindings> failing;
  failing.reserve(family.faults.size());
  for (const CaseFault* fault : family.faults)
    failing.push_back(history.lanes()[fault->lanes.front().lane].id.parameters());
  const std::set<std::string> names = telling_parameters(failing, family.passing);
  const auto settings_of = [&](const std::vector<Bindings>& instances) {
    std::set<FactorSetting> settings;
    for (const std::string& value : values_among(instances, names))
      settings.insert(FactorSetting::of(Factor::params, history.keep(value)));
    return settings;
  };
  const Separation separation{{Factor::params}, settings_of(failing)};
  const std::set<FactorSetting> passes = settings_of(family.passing);
  for (CaseFault* fault : family.faults) {
    fault->explanations.front() = separation;
    fault->passes = passes;
  }
}

}  // namespace

void explain_by_parameters(const LaneHistory& history, const Streaks& streaks, std::vector<CaseFault>& faults) {
  std::map<FamilyName, CaseFamily> families;
  for (CaseFault& fault : faults) {
    const TestId& id = history.lanes()[fault.lanes.front().lane].id;
    if (fault.passes.empty() && fault.tally.failed == 0 && id.instance != id.without_parameters())
      families[family_of(id)].faults.push_back(&fault);
  }
  if (families.empty()) return;
  history.for_each_case(history.chosen_lanes(), [&](std::span<const LaneIndex> lanes) {
    const auto family = families.find(family_of(history.lanes()[lanes.front()].id));
    const auto fails = [&](LaneIndex lane) { return std::ranges::any_of(streaks[lane], &Streak::is_failing); };
    if (family == families.end() || std::ranges::any_of(lanes, fails)) return;
    const auto passes_beside_a_failure = [&](LaneIndex lane) {
      const auto is_beside = [&](const Streak& failing) {
        return history.lanes()[failing.lane].slot == history.lanes()[lane].slot;
      };
      return std::ranges::any_of(streaks[lane], &Streak::is_passing) &&
             std::ranges::any_of(family->second.faults,
                                 [&](const CaseFault* fault) { return std::ranges::any_of(fault->lanes, is_beside); });
    };
    if (std::ranges::any_of(lanes, passes_beside_a_failure))
      family->second.passing.push_back(history.lanes()[lanes.front()].id.parameters());
  });
  for (const auto& [name, family] : families) {
    if (!family.passing.empty()) explain_family(history, family);
  }
}

}  // namespace warpcheck
