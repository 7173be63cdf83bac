#include "lifecycle/earlier_run.hpp"

#include <gtest/gtest.h>

namespace warpcheck {

TEST(LaneFinder, AProgramsTestsShareItsLaneAndAreRedoneWithIt) {
  const std::vector<Case> cases{{.name = "suite"}, {.name = "math[fn=ns::sin]"}};
  const LaneFinder finder(cases);
  EXPECT_EQ(finder.lane_of({.case_name = "math[fn=ns::sin]::A.b/ns::T"}).case_name, "math[fn=ns::sin]");
  EXPECT_EQ(finder.case_of({.case_name = "::suite"}), nullptr);

  const Result cut_short{.case_name = "suite::A.passed", .device = "sick", .status = Status::pass};
  const Result lost{.case_name = "suite", .device = "sick", .status = Status::error};
  const Result whole{.case_name = "suite::A.passed", .device = "sound", .status = Status::pass};
  std::vector results{cut_short, whole, lost};
  EXPECT_EQ(finder.take_unsettled(results), (std::vector{cut_short, lost}));
  EXPECT_EQ(results, std::vector{whole});
}

}  // namespace warpcheck
