#include <gmock/gmock.h>

#include "suites/ctest_resources.hpp"
#include "suites/pytest_workers.hpp"

namespace warpcheck {
namespace {

unsigned width_for(double seconds, double gpu_share) {
  CasePast past;
  for (int n = 0; n < 50; ++n) past.tests[std::to_string(n)] = {seconds, gpu_share};
  past.tests["on the host"] = {0.005, gpu_share};
  return processes_that_keep_the_driver_busy(past);
}

TEST(CtestCrowd, IsNarrowOnlyForShortTestsThatUseTheGpu) {
  EXPECT_EQ(processes_that_keep_the_driver_busy({}), 4);
  EXPECT_EQ(width_for(0.4, 0.004), 4);
  EXPECT_EQ(width_for(1, 0.004), 4);
  EXPECT_EQ(width_for(1.7, 0.004), 8);
  EXPECT_GT(width_for(30, 0.004), 100);
  EXPECT_GT(width_for(0.4, 0), 100);
}

// As in CuPy, a few brief tests take most of the GPU, and the gauge has laid a part of that on their neighbours.
class PytestCrowd : public testing::Test {
 protected:
  PytestCrowd() { add("light", 2000, {0.02, 0.005}); }

  void add(const std::string& name, int count, const TestPast& each) {
    for (int n = 0; n < count; ++n) past_.tests[tests_.emplace_back(name + std::to_string(n))] = each;
  }
  PytestWorkers workers(const std::vector<std::string>& tests) const { return workers_for(tests, {16, true, &past_}); }

  CasePast past_;
  std::vector<std::string> tests_;
};

TEST_F(PytestCrowd, BriefHeavyTestsShareAWorkerAndCostNoSecondStart) {
  add("neighbour", 100, {0.02, 0.25});
  add("hog", 2, {0.7, 0.9});
  const PytestWorkers first = workers(tests_);
  EXPECT_EQ(first.count, 9);
  EXPECT_THAT(first.withheld, testing::IsEmpty());
  EXPECT_THAT(first.longest.at(0).second, testing::IsSupersetOf({"hog0", "hog1"}));
  EXPECT_EQ(first.longest.at(0).second.size(), 2102 / 9 / 4);
}

TEST_F(PytestCrowd, ALongNeighbourOfAHogNarrowsTheCrowdRatherThanWait) {
  add("neighbour", 1, {7, 0.2});
  EXPECT_EQ(workers(tests_).count, 5);
  EXPECT_THAT(workers(tests_).withheld, testing::IsEmpty());
}

TEST_F(PytestCrowd, LongHeavyTestsWaitForAsManyWorkersAsFit) {
  add("long", 100, {10, 0.005});
  add("hog", 20, {10, 0.3});
  const PytestWorkers first = workers(tests_);
  EXPECT_EQ(first.count, 16);
  ASSERT_EQ(first.withheld.size(), 20);
  const PytestWorkers second = workers({first.withheld.begin(), first.withheld.end()});
  EXPECT_EQ(second.count, 3);
  EXPECT_THAT(second.withheld, testing::IsEmpty());
}

}  // namespace
}  // namespace warpcheck
