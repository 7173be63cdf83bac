#include "run/program/stage.hpp"

namespace warpcheck::kit {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class SanitizerTest : public ProgramTest {
 protected:
  SanitizerTest() { environment["WARPCHECK_SANITIZER"] = fixture("compute-sanitizer"); }
  Outcome sanitize() const { return run({"--sanitize", "memcheck"}); }
};

TEST_F(SanitizerTest, AFindingFailsTheRightCaseOrTestAndNamesItsLine) {
  add_copy_case("kernel");
  add_actor("clean", "");
  add_actor("reads",
            R"(args: [finding, "Invalid __global__ read of size 4 bytes\n    at fill()+0x70 in /a b/inline.cu:1"])");
  add_tests("t", "Racy.*");
  const Outcome outcome = sanitize();
  EXPECT_EQ(outcome.verdicts(), (Verdicts{{"kernel", "pass"},
                                          {"clean", "pass"},
                                          {"reads", "fail/sanitizer"},
                                          {"t::Racy.Clean", "pass"},
                                          {"t::Racy.Races", "fail/sanitizer"}}))
      << outcome;
  EXPECT_THAT(detail(outcome, "reads"),
              AllOf(HasSubstr("memcheck: Invalid __global__ read"), HasSubstr(" in reads.yaml:1")));
  EXPECT_THAT(read_file(path() / "gpus/sanitizer-commands"), HasSubstr("worker gpu"));
  EXPECT_THAT(warpcheck({"run", "reads", "--sanitize", "memcheck"}).output, HasSubstr("--sanitize memcheck"));
}

TEST_F(SanitizerTest, OutputsAreStillCheckedAndAFindingOutranksThem) {
  add_copy_case("right");
  add_copy_case("overruns", "overrun");
  EXPECT_EQ(sanitize().verdicts(), (Verdicts{{"right", "pass"}, {"overruns", "fail/overrun"}}));
  environment["FAKE_SANITIZER_FINDS"] = "Invalid __global__ write of size 4 bytes\n    at k()+0x70 in k.cu:3";
  EXPECT_EQ(sanitize().verdicts(), (Verdicts{{"right", "fail/sanitizer"}, {"overruns", "fail/sanitizer"}}));
}

TEST_F(SanitizerTest, AFindingIsRerunUnderTheToolThatMadeIt) {
  add_copy_case("a");
  environment["FAKE_SANITIZER_FINDS"] = "Invalid __global__ write of size 4 bytes\n    at k()+0x70 in k.cu:3";
  ASSERT_EQ(sanitize().exit_code, 1);
  EXPECT_EQ(run({"--failed", "latest"}).verdicts(), (Verdicts{{"a", "fail/sanitizer"}}));
  EXPECT_EQ(run({"--failed", "latest", "--sanitize", "synccheck"}).exit_code, 2);
}

TEST_F(SanitizerTest, ItsOwnFailureIsNeverAPass) {
  add_copy_case("kernel");
  add_actor("program", "");
  for (const char* log :
       {"", "ERROR SUMMARY: 2 errors", "Error: Target application terminated before first instrumented API call",
        "Error: Device not supported. Please refer to the documentation\nERROR SUMMARY: 1 error",
        "Internal Sanitizer Error: an uncaught error occurred\n    Saved backtrace\nERROR SUMMARY: 0 errors"}) {
    environment["FAKE_SANITIZER_SAYS"] = log;
    const Outcome outcome = sanitize();
    EXPECT_EQ(outcome.verdicts(), (Verdicts{{"kernel", "error/host"}, {"program", "error/host"}})) << log << outcome;
    EXPECT_EQ(outcome.exit_code, 3);
  }
  add_tests("t", "Racy.Clean");
  EXPECT_EQ(verdict_of(sanitize().result("t::Racy.Clean")), "error/host");

  environment["WARPCHECK_SANITIZER"] = "/bin/true";
  EXPECT_EQ(sanitize().verdicts(),
            (Verdicts{{"kernel", "error/host"}, {"program", "error/host"}, {"t::Racy.Clean", "error/host"}}));
}

TEST_F(SanitizerTest, WithoutItOrAGpuNothingRuns) {
  add_copy_case("kernel");
  EXPECT_EQ(run({"--sanitize", "leakcheck"}).exit_code, 2);
  EXPECT_EQ(run({"--sanitize", "memcheck", "--device", "cpu"}).exit_code, 3);
  environment["WARPCHECK_SANITIZER"] = path() / "absent";
  const Outcome outcome = sanitize();
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_EQ(outcome.output, "");
}

}  // namespace
}  // namespace warpcheck::kit
