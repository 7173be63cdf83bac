#pragma once

#include <optional>
#include <string>
#include <vector>

#include "history/store/lane_history.hpp"

namespace warpcheck {

// Two passing results of one definition of a case whose outputs differ.
struct Drift {
  std::string_view case_name;
  // A factor's name; `toolkit+driver` where they changed together; `code_hash` where only the machine code did, as
  // new flags do; `run` where nothing did.
  std::string_view factor;
  std::string from;
  std::string to;
  std::optional<std::int64_t> max_ulp_before;
  std::optional<std::int64_t> max_ulp_after;
};

// By factor, value and case.
std::vector<Drift> find_drift(const LaneHistory& history);

}  // namespace warpcheck
