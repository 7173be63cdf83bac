#pragma once

#include <optional>
#include <string>
#include <vector>

#include "history/store/lane_history.hpp"

namespace warpcheck {

// Two passing results of one definition of a case whose outputs differ.
struct Drift {
  std::string_view case_name;
  // The name of the factor that changed. It is `toolkit+driver` if both changed together, `code_hash` if only the
  // machine code changed (as with new flags), and `run` if nothing changed.
  std::string_view factor;
  std::string from;
  std::string to;
  std::optional<std::int64_t> max_ulp_before;
  std::optional<std::int64_t> max_ulp_after;
};

// Returns the drifts sorted by factor, value and case.
std::vector<Drift> find_drift(const LaneHistory& history);

}  // namespace warpcheck
