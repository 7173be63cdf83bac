// Many GPUs, sick GPUs and missing ones.
#include <set>

#include "kit/sandbox.hpp"
#include "support/text.hpp"

namespace warpcheck::kit {
namespace {

using testing::Contains;
using testing::Each;
using testing::HasSubstr;
using testing::Pair;

class Pool : public testing::Test {
 protected:
  void add_good_cases(int count) {
    for (int i = 0; i < count; ++i) box.add_copy_case("good-" + std::to_string(i), "copy", "timeout: 1");
  }

  static std::set<std::string> verdicts_on(const Outcome& outcome, int gpu) {
    std::set<std::string> found;
    for (const auto& row : outcome.rows()) {
      if (row["device"] == fake_uuid(gpu)) found.insert(verdict_of(row));
    }
    return found;
  }

  // `gate` must agree with `run`, from the database alone.
  void expect_incomplete(const Words& arguments, const std::string& reason) {
    Words words{"run"};
    words.insert(words.end(), arguments.begin(), arguments.end());
    for (const auto& outcome : {box.warpcheck(words), box.warpcheck({"gate"})}) {
      EXPECT_EQ(outcome.exit_code, 3) << outcome;
      EXPECT_THAT(outcome.text(), HasSubstr(reason));
    }
  }

  Sandbox box;
};

TEST_F(Pool, EveryBuildReachesExactlyTheGpusThatLoadItWhileOneHangsAndOneDies) {
  box.use_fake_gpus("8.0 8.0:hangs@4 8.6 8.6 8.6 9.0 9.0:dies@4 9.0");
  box.configure("archs: [sm_80, sm_86, sm_90a, compute_86, sm_80+compute_90]");
  constexpr int case_count = 6;
  add_good_cases(case_count);
  const auto outcome = box.run();
  EXPECT_EQ(outcome.exit_code, 3) << outcome;

  // For each kind of GPU, the targets that it takes and the image that it loads from each.
  using Images = std::map<std::string, std::string>;
  const Images cc80 = {{"sm_80", "sm_80"}, {"sm_80+compute_90", "sm_80"}};
  const Images cc86 = {
      {"sm_80", "sm_80"}, {"sm_86", "sm_86"}, {"compute_86", "compute_86"}, {"sm_80+compute_90", "sm_80"}};
  const Images cc90 = {{"sm_90a", "sm_90a"}, {"compute_86", "compute_86"}, {"sm_80+compute_90", "compute_90"}};
  const std::vector pool = {cc80, cc80, cc86, cc86, cc86, cc90, cc90, cc90};

  std::set<std::string> expected_lanes;
  for (int gpu = 0; gpu < 8; ++gpu) {
    std::set<std::string> expected_images;
    for (const auto& [target, image] : pool[gpu]) {
      expected_images.insert(image);
      for (int i = 0; i < case_count; ++i) {
        expected_lanes.insert("good-" + std::to_string(i) + " " + target + " " + fake_uuid(gpu));
      }
    }
    if (gpu == 1 || gpu == 6) {
      EXPECT_THAT(verdicts_on(outcome, gpu), Contains("error/device_lost"));
      EXPECT_THAT(verdicts_on(outcome, gpu), testing::IsSubsetOf({"pass", "error/device_lost"}));
      continue;
    }
    EXPECT_EQ(verdicts_on(outcome, gpu), std::set<std::string>{"pass"}) << gpu;
    std::set<std::string> images;
    for (const auto& launch : box.launches(gpu)) {
      if (launch.kernel == "copy") images.insert(launch.target);
    }
    EXPECT_EQ(images, expected_images) << gpu;
  }
  std::set<std::string> lanes;
  for (const auto& [lane, verdict] : outcome.verdicts({"case_name", "arch", "device"})) lanes.insert(lane);
  EXPECT_EQ(lanes, expected_lanes);
  EXPECT_TRUE(eventually([&] { return box.processes().empty(); }));
}

TEST_F(Pool, ASickGpuIsSetAsideAndBlamesNoCase) {
  box.use_fake_gpus("9.0 9.0:sick 9.0:sick@4 9.0:ecc");
  add_good_cases(6);
  const auto outcome = box.run();
  EXPECT_EQ(outcome.exit_code, 3) << outcome;
  EXPECT_EQ(outcome.rows().size(), 24U);
  EXPECT_EQ(verdicts_on(outcome, 0), std::set<std::string>{"pass"});
  EXPECT_EQ(verdicts_on(outcome, 1), std::set<std::string>{"error/device_lost"});
  EXPECT_EQ(verdicts_on(outcome, 2), (std::set<std::string>{"pass", "error/device_lost"}));
  EXPECT_EQ(verdicts_on(outcome, 3), std::set<std::string>{"error/device_lost"});
}

TEST_F(Pool, AHealthyGpuWithWrongAnswersFails) {
  box.use_fake_gpus("9.0 9.0:wrong");
  add_good_cases(2);
  const auto outcome = box.run();
  EXPECT_EQ(outcome.exit_code, 1) << outcome;
  EXPECT_EQ(verdicts_on(outcome, 0), std::set<std::string>{"pass"});
  EXPECT_EQ(verdicts_on(outcome, 1), std::set<std::string>{"fail/mismatch"});
}

TEST_F(Pool, AGpuThatAnotherProgramFilledGivesNoVerdict) {
  box.use_fake_gpus("9.0 9.0:full 9.0:full@1");
  add_good_cases(2);
  box.add_kit_case("large", R"(buffers: {out: {type: int, count: 20000000}}
launch: {kernel: fill, threads: 20000000, block: 256, args: [out, 5]}
expect: {out: {fill: 5}})");
  const auto outcome = box.run();
  EXPECT_EQ(outcome.exit_code, 3) << outcome;
  EXPECT_EQ(verdicts_on(outcome, 0), std::set<std::string>{"pass"});
  EXPECT_THAT(verdicts_on(outcome, 1), Each(testing::StartsWith("error/")));
  EXPECT_THAT(outcome.verdicts({"case_name", "device"}),
              Contains(Pair("large " + fake_uuid(2), testing::StartsWith("error/"))));
}

TEST_F(Pool, OnlyVisibleAndChosenGpusRun) {
  box.use_fake_gpus("9.0 9.0 9.0 9.0");
  box.environment["CUDA_VISIBLE_DEVICES"] = "3,1," + fake_uuid(2);
  add_good_cases(1);
  const auto outcome = box.run({"--exclude-device", fake_uuid(1)});
  EXPECT_EQ(outcome.verdicts({"device"}), (Verdicts{{fake_uuid(2), "pass"}, {fake_uuid(3), "pass"}})) << outcome;
  EXPECT_TRUE(box.launches(0).empty() && box.launches(1).empty());
}

TEST_F(Pool, AGpuMissingFromThePoolIsLostCoverage) {
  box.use_fake_gpus("9.0 9.0");
  box.environment["WARPCHECK_HOST"] = "alpha";
  add_good_cases(1);
  box.configure("pool: {alpha: 2}");
  EXPECT_EQ(box.run().exit_code, 0);
  EXPECT_EQ(box.warpcheck({"gate"}).exit_code, 0);
  box.configure("pool: {alpha: 3}");
  expect_incomplete({}, "alpha");
}

TEST_F(Pool, AHostMissingFromThePoolIsLostCoverage) {
  box.use_fake_gpus("9.0");
  box.environment["WARPCHECK_HOST"] = "alpha";
  add_good_cases(1);
  box.configure("pool: {alpha: 1, beta: 1}");
  expect_incomplete({}, "beta");
}

TEST_F(Pool, AToolkitThatIsGoneIsLostCoverage) {
  box.use_fake_gpus("9.0");
  add_good_cases(1);
  box.configure("toolkits: [" + toolkit_folder().string() + ", '10.7']");
  expect_incomplete({}, "10.7");
  EXPECT_EQ(box.sql("select status from results"), (Rows{{{"status", "pass"}}}));
}

TEST_F(Pool, AGpuThatCouldRunNothingIsLostCoverage) {
  box.use_fake_gpus("9.0 8.0");
  add_good_cases(1);
  expect_incomplete({"--arch", "sm_90"}, "Fake GPU 80");
}

TEST_F(Pool, DemandedGpusAreNeverReplacedByTheCpu) {
  add_good_cases(1);
  box.configure("devices: gpu");
  const auto none = box.run();
  EXPECT_EQ(none.exit_code, 3) << none;
  EXPECT_THAT(none.output, testing::Not(HasSubstr(R"("pass")")));

  box.configure("devices: auto");
  box.use_fake_gpus("9.0", "broken");
  const auto broken = box.run();
  EXPECT_EQ(broken.exit_code, 3) << broken;
  EXPECT_THAT(broken.output, testing::Not(HasSubstr(R"("pass")")));
}

TEST_F(Pool, EachPtxIsCompiledOnceInARunForEachKindOfGpuAndAgainInTheNext) {
  box.use_fake_gpus("9.0 9.0 8.0");
  box.add_case("each", R"(params: {type: [char, short, int, long, float, double, bool, unsigned], n: [1, 2, 3]}
source: |
  __device__ int visits[1];
  __global__ void visit(int* out, $type) { *out = ++visits[0]; }
buffers: {out: {type: int, count: 1}}
launch: {kernel: visit, args: [out, 1]}
expect: {out: {values: [1]}})");
  for (const int runs : {1, 2}) {
    const Outcome outcome = box.run({"--arch", "compute_80"});
    EXPECT_EQ(outcome.exit_code, 0) << outcome;
    EXPECT_EQ(split(trim(read_file(box / "gpus/jit")), '\n').size(), runs * 8 * 2);
  }
  EXPECT_TRUE(eventually([&] { return box.processes().empty(); }));
}

}  // namespace
TEST_F(Pool, AContextThatIsRefusedForAMomentIsWaitedFor) {
  box.use_fake_gpus("9.0:busy");
  add_good_cases(1);
  const auto outcome = box.run();
  EXPECT_EQ(outcome.exit_code, 0) << outcome;
}

TEST_F(Pool, AGpuThatKeepsTheDriverFromStartingCostsOnlyItsOwnShare) {
  box.use_fake_gpus("9.0 9.0:jams 9.0");
  add_good_cases(1);
  expect_incomplete({}, "GPU 1 is left out: the driver does not start");
  const auto outcome = box.run({"--exclude-device", "1"});
  EXPECT_EQ(outcome.exit_code, 0) << outcome;
  EXPECT_EQ(outcome.verdicts({"device"}), (Verdicts{{fake_uuid(0), "pass"}, {fake_uuid(2), "pass"}}));
}

TEST_F(Pool, EveryMigInstanceIsFoundThoughAProcessSeesOne) {
  box.use_fake_gpus("9.0 9.0 9.0");
  box.environment["CUDA_VISIBLE_DEVICES"] = "MIG-0,MIG-2";
  add_good_cases(1);
  EXPECT_EQ(box.run().verdicts({"device"}), (Verdicts{{fake_uuid(0), "pass"}, {fake_uuid(2), "pass"}}));
}

}  // namespace warpcheck::kit
