#include <fmt/format.h>

#include "kit/sandbox.hpp"

namespace warpcheck::kit {
namespace {

using testing::HasSubstr;

class IdleHardware : public testing::Test, protected Sandbox {
 protected:
  // Both of its tests skip themselves where the shell's `condition` holds.
  void add_suite(std::string_view condition, std::string_view yaml = "") const {
    write("suite.sh", fmt::format(R"sh({} && skip='<skipped message="no CUDA device"/>'
echo "<testsuite><testcase name='a'>$skip</testcase><testcase name='b'>$skip</testcase></testsuite>" >"$WARPCHECK_REPORT"
)sh",
                                  condition));
    add_case("suite", fmt::format("program: {{command: sh suite.sh, reports: junit}}\n{}", yaml));
  }

  std::string expect_verdict(int code, const Words& arguments = {}) const {
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.exit_code, code) << outcome;
    EXPECT_EQ(warpcheck({"gate"}).exit_code, code) << outcome;
    return outcome.errors;
  }

  const std::string on_second_gpu = fmt::format("[ $CUDA_VISIBLE_DEVICES = {} ]", fake_uuid(1));
};

TEST_F(IdleHardware, OnlyAMachineThatNeverHadAGpuFallsBackToTheCpu) {
  add_copy_case("a");
  expect_verdict(0);
  expect_verdict(0);
  use_fake_gpus("");
  EXPECT_THAT(expect_verdict(3), HasSubstr("the driver sees no GPU; pass --device cpu"));
  EXPECT_EQ(warpcheck({"build"}).exit_code, 0);
  expect_verdict(0, {"--device", "cpu"});
  use_fake_gpus("9.0");
  expect_verdict(0);
  use_no_driver();
  EXPECT_THAT(expect_verdict(3), HasSubstr("the history has GPU results; pass --device cpu"));
  EXPECT_EQ(sql("SELECT * FROM results WHERE device = 'cpu'").size(), 3);
  expect_verdict(0, {"--device", "cpu"});
}

TEST_F(IdleHardware, ASuiteNeedsAGpuUnlessTheCpuWasAskedFor) {
  add_copy_case("a");
  add_suite("false");
  EXPECT_THAT(expect_verdict(3), HasSubstr("the suite suite ran no test"));
  expect_verdict(0, {"--device", "cpu"});
}

TEST_F(IdleHardware, ASuiteMustRunATestWhereverRequiresLetsIt) {
  use_fake_gpus("9.0 8.0");
  add_copy_case("a");
  add_suite(on_second_gpu);
  EXPECT_THAT(expect_verdict(3), HasSubstr(fake_uuid(1) + ": no CUDA device"));
  expect_verdict(3, {"--resume", "latest"});
  expect_verdict(0, {"a", "suite::a"});
  add_suite(on_second_gpu, "requires: {cc: '>=9.0'}");
  expect_verdict(0, {"suite"});

  use_fake_gpus("9.0", "580.65");
  install_fake_driver("590.48.01");
  configure("drivers: [system, drivers/590.48.01]");
  add_suite("echo $LD_LIBRARY_PATH | grep -q 590.48");
  expect_verdict(3, {"suite"});
}

TEST_F(IdleHardware, AGpuOnWhichEveryProgramSkippedItselfCheckedNothing) {
  use_fake_gpus("9.0 9.0");
  write("p.sh", on_second_gpu + " && exit 77; exit 0");
  add_case("p", "program: {command: sh p.sh, skip_exit_code: 77}");
  EXPECT_THAT(expect_verdict(3), HasSubstr(fake_uuid(1) + " checked nothing"));
  add_copy_case("a");
  expect_verdict(0);
}

}  // namespace
}  // namespace warpcheck::kit
