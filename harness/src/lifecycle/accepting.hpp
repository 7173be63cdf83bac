#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "history/analysis/changes.hpp"
#include "model/acceptance.hpp"

namespace warpcheck {

// Changes the entries of `accept`'s file by the chosen lanes of a history's last run.
class Accepting {
 public:
  // `all` has the entries of every file that the config names.
  Accepting(const LaneHistory& history, Acceptances& entries, const Acceptances& all);

  // These two return what they have accepted. The failures are changes from no result.
  std::vector<LaneChange> accept_failures(const std::string& why);
  std::vector<LaneChange> accept_shortfalls(const std::string& why, const std::set<Setback>& kinds);
  // Drops the entries that this run does not need, and the failures of instances that are not among these. Returns how
  // many.
  std::size_t prune(const std::set<std::string>& instances);

  // Returns the passing results that an entry covers, because no key tells them from a failure.
  std::vector<const Result*> covered_passes() const;

 private:
  Acceptance entry_for(const Result& failure) const;
  bool add_failure(Acceptance entry, const Result& failure);
  std::set<std::string_view> flaky_cases() const;
  std::vector<LaneChange> shortfalls(const Acceptances& accepted) const;

  const LaneHistory& history_;
  Acceptances& entries_;
  const Acceptances& all_;
  RunIndex run_;
  std::map<std::string_view, std::vector<Result>> results_;  // by case
};

}  // namespace warpcheck
