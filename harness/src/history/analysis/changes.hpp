#pragma once

#include <array>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "history/store/lane_history.hpp"

namespace warpcheck {

enum class LaneChangeKind { broke, mended, status, removed, added, output, slower, faster, resources, toolkit, driver };
std::string_view name_of(LaneChangeKind kind);

// The ways in which a change can be for the worse. A relapse is an accepted failure that was fixed and has come back.
enum class Setback { none, new_failure, relapse, coverage, slower, resources, drift };
std::string_view name_of(Setback setback);
// Their names are words of --fail-on.
inline constexpr std::array setbacks_besides_failures{Setback::coverage, Setback::slower, Setback::resources,
                                                      Setback::drift};

// The name of the case in a change that concerns the number of a model's GPUs.
inline constexpr std::string_view every_case = "*";

// Something that two results both record, and in which they differ. The values of a package begin with its name.
struct Difference {
  std::string_view field;
  std::string before;
  std::string after;

  auto operator<=>(const Difference&) const = default;
};

// What `gate`, `diff`, `regressions`, `accept` and the reports all list. A lane may have several.
struct LaneChange {
  LaneChangeKind kind = LaneChangeKind::status;
  Setback setback = Setback::none;
  LaneKey lane;
  std::optional<Result> before;
  std::optional<Result> after;
  std::vector<Difference> changed;
  std::string detail;  // what the two results do not show

  // A change that may have lasted names the runs on either side of its beginning.
  std::string last_good;
  std::string first_bad;
  bool is_standing = false;  // it began before the run that is judged
};

// One of the two results may be null. The change is listed under the one that says more exactly where it is.
LaneChange change_between(const LaneHistory& history, const LaneSample* before, const LaneSample* after,
                          LaneChangeKind kind, Setback setback);
// Says when the change began, and what else changed at that moment.
void date_change(LaneChange& change, const LaneHistory& history, const LaneCard& card, RunIndex last_good,
                 RunIndex first_bad);

// A package that only one side has loaded is no change, since a narrowed run loads fewer.
std::vector<Difference> changed_packages(const Packages& before, const Packages& after);
// Compares revision, case_hash, toolkit_version, driver, code_hash and packages.
std::vector<Difference> changed_between(const LaneHistory& history, const LaneSample& a, const LaneSample& b);

// Returns whether the two results are of different commits, and their hashes do not show that this is of no account.
bool may_differ_by_commit(const LaneHistory& history, const LaneSample& a, const LaneSample& b);
// Returns whether nothing that is known to matter has changed between them.
bool is_same_trial(const LaneHistory& history, const LaneSample& a, const LaneSample& b);

}  // namespace warpcheck
