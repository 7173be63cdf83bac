#pragma once

#include <array>
#include <compare>
#include <ranges>
#include <set>
#include <string>

#include "model/condition.hpp"

namespace warpcheck {

// One thing that `accept` has taken out of a label's standard.
struct Acceptance {
  enum class Kind { failure, coverage, slower };

  std::string case_name;
  Kind kind = Kind::failure;
  Cause cause = Cause::none;
  // The toolkit, target, driver and device. For a failure they are those of a Condition, and otherwise of a lane.
  std::array<std::string, 4> where;
  std::string message;  // see failure_pattern(); if empty, any will do
  std::string run;      // the standard starts again here; empty for a flake, which may pass and fail as it likes
  std::string why;

  Condition condition() const;
  bool covers(const Result& result) const { return holds(condition(), {result, {}}); }
  auto operator<=>(const Acceptance&) const = default;
};

struct Acceptances : std::set<Acceptance> {
  auto named(std::string_view case_name) const {
    return std::ranges::subrange(lower_bound({std::string(case_name)}), lower_bound({std::string(case_name) + '\0'}));
  }
};

}  // namespace warpcheck
