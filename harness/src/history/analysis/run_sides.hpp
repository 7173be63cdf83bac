#pragma once

#include "history/analysis/diff.hpp"
#include "history/analysis/separation.hpp"

namespace warpcheck {

inline constexpr std::array side_factors{Factor::toolkit, Factor::driver, Factor::device_name};

// The results of one run, to be compared by toolkit, driver or GPU model.
class RunSides {
 public:
  RunSides(const LaneHistory& history, RunIndex run);

  // Returns the factor's values in the run, oldest first.
  FactorValues values(Factor factor) const;
  Diff compare(Factor factor, std::string_view before, std::string_view after) const;
  // Takes words such as "toolkit=12.9". Throws an InputError unless they name two values of one factor.
  Diff compare(const std::string& before, const std::string& after) const;

 private:
  std::string_view value_meant(Factor factor, const std::string& word) const;

  const LaneHistory& history_;
  RunIndex run_;
  std::vector<LaneSample> samples_;
};

}  // namespace warpcheck
