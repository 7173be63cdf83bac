#include <gtest/gtest.h>

#include "suites/ctest_resources.hpp"

namespace warpcheck {
namespace {

unsigned width_for(double seconds, double gpu_share) {
  CasePast past;
  for (int n = 0; n < 50; ++n) past.tests[std::to_string(n)] = {seconds, gpu_share};
  past.tests["on the host"] = {0.005, gpu_share};
  return processes_that_keep_the_driver_busy(past);
}

TEST(CtestCrowd, IsNarrowOnlyForShortTestsThatUseTheGpu) {
  EXPECT_EQ(processes_that_keep_the_driver_busy({}), 5);
  EXPECT_EQ(width_for(0.4, 0.004), 5);
  EXPECT_EQ(width_for(1.7, 0.004), 8);
  EXPECT_GT(width_for(30, 0.004), 100);
  EXPECT_GT(width_for(0.4, 0), 100);
}

}  // namespace
}  // namespace warpcheck
