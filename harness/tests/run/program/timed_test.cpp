#include <algorithm>

#include "run/program/stage.hpp"

namespace warpcheck::kit {
namespace {

using TimedTest = ProgramTest;

TEST_F(TimedTest, RepeatsAndRecordsTheTime) {
  add_copy_case("timed", "slow", "timed: true");
  add_copy_case("untimed", "copy");
  const Outcome outcome = run();
  EXPECT_GE(outcome.result("timed").at("time_ms").get<double>(), 5) << outcome;  // the kernel sleeps that long
  EXPECT_TRUE(outcome.result("untimed").at("time_ms").is_null());
  EXPECT_GT(std::ranges::count(launches(), "slow", &Launch::kernel), 5);
}

TEST_F(TimedTest, VariablesAndInputsAreRestoredBetweenRepeats) {
  add_kit_case("counts", R"(buffers: {out: {type: int, count: 8}}
launch: {kernel: visit, block: 8, args: [out]}
expect: {out: {fill: 1}}
timed: true)");
  add_kit_case("in-place", R"(buffers: {out: {type: int, count: 2}, in: {type: int, fill: 0, count: 2}}
launch: {kernel: clobber, block: 2, args: [out, in]}
expect: {out: {fill: 0}, in: {values: [0, 1]}}
timed: true)");
  EXPECT_EQ(run().verdicts(), (Verdicts{{"counts", "pass"}, {"in-place", "pass"}}));
  EXPECT_EQ(run({"--device", "cpu"}).exit_code, 0);
}

TEST_F(TimedTest, AWrongResultDuringTimingFailsAndHasNoTime) {
  use_fake_gpus("9.0:wrong@4");
  add_copy_case("turns-wrong", "copy", "timed: true");
  const nlohmann::json result = run().result("turns-wrong");
  EXPECT_EQ(verdict_of(result), "fail/mismatch");
  EXPECT_TRUE(result.at("time_ms").is_null());
}

}  // namespace
}  // namespace warpcheck::kit
