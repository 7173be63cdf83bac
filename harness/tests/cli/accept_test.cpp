#include <fmt/format.h>
#include <gmock/gmock.h>

#include "kit/sandbox.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

using namespace kit;
using testing::HasSubstr;
using testing::Not;

class Accept : public testing::Test, protected Sandbox {
 protected:
  Accept() {
    use_fake_gpus("9.0 9.0:wrong 8.0");
    configure("archs: [compute_80]\nknown: known.yaml");
    add_copy_case("one-card");
    add_copy_case("everywhere", "wrong", "params: {text: ['a: #b', 'c\"d']}");
  }

  std::string accepted() const { return read_file(path() / "known.yaml"); }
};

TEST_F(Accept, CoversTheFailuresAndNothingElse) {
  ASSERT_EQ(run({"--run-id", "first"}).exit_code, 1);
  EXPECT_THAT(warpcheck({"accept", "first", "everywhere", "--why", "bug: \"12\""}).output,
              HasSubstr("2 failing tests in 6 lanes"));
  EXPECT_THAT(accepted(), Not(HasSubstr("GPU-")));
  EXPECT_EQ(run().exit_code, 1);
  ASSERT_EQ(warpcheck({"accept", "--why", "a sick card"}).exit_code, 0);
  const Outcome outcome = run();
  EXPECT_EQ(outcome.exit_code, 0) << outcome << accepted();
  EXPECT_THAT(outcome.output, Not(HasSubstr("xpass")));

  ASSERT_EQ(warpcheck({"build", "--bundle", "b"}).exit_code, 0);
  EXPECT_EQ(run({"--bundle", "b"}).exit_code, 0);
  EXPECT_EQ(run({"--arch", "sm_90", "--device", "0"}).exit_code, 1);
  add_copy_case("one-card", "crash");
  EXPECT_EQ(run().exit_code, 1);
}

TEST_F(Accept, ANameIsNeitherAGlobNorAFolder) {
  use_fake_gpus("9.0");
  add_copy_case("op", "wrong", "params: {op: ['*']}");
  add_copy_case("sum", "wrong");
  run();
  warpcheck({"accept", "--why", "w"});
  add_copy_case("op", "wrong", "params: {op: ['*', '+']}");
  add_copy_case("sum/big", "wrong");
  EXPECT_EQ(run({"op", "sum*"}).verdicts(), (Verdicts{{"op[op=*]", "xfail/mismatch"},
                                                      {"op[op=+]", "fail/mismatch"},
                                                      {"sum", "xfail/mismatch"},
                                                      {"sum/big", "fail/mismatch"}}));
}

TEST_F(Accept, DropsWhatPassesOrHasGone) {
  run();
  warpcheck({"accept", "--why", "w"});
  use_fake_gpus("9.0 9.0");
  run();
  EXPECT_THAT(warpcheck({"accept", "--prune"}).output, HasSubstr("1 dropped"));
  EXPECT_THAT(accepted(), testing::AllOf(Not(HasSubstr("one-card")), HasSubstr("Fake GPU 80")));
  fs::remove(path() / "cases/everywhere.yaml");
  EXPECT_EQ(run().exit_code, 0);
  warpcheck({"accept", "--prune"});
  EXPECT_THAT(accepted(), Not(HasSubstr("everywhere")));
}

TEST_F(Accept, LeavesAHandWrittenFileAlone) {
  const std::string mine = "- {case: one-card, why: mine}  # keep this\n";
  write("known.yaml", mine);
  run();
  EXPECT_THAT(warpcheck({"accept", "--why", "w"}).errors, HasSubstr("written by hand"));
  configure("archs: [compute_80]\nknown: [known.yaml, cases/more.yaml]");
  EXPECT_EQ(warpcheck({"accept"}).exit_code, 2);
  EXPECT_EQ(warpcheck({"accept", "--why", "w"}).exit_code, 0);
  EXPECT_EQ(accepted(), mine);
  EXPECT_EQ(run().exit_code, 0);
}

TEST_F(Accept, TakesATrialOnlyIfItIsNamedAndSaysWhatItTook) {
  run({"one-card", "--label", "nightly"});
  run({"everywhere", "--run-id", "trial"});
  EXPECT_THAT(warpcheck({"accept", "--why", "w"}).output,
              testing::AllOf(HasSubstr("one-card"), Not(HasSubstr("everywhere"))));
  EXPECT_THAT(warpcheck({"accept", "trial", "--why", "w"}).output, HasSubstr("everywhere"));
}

TEST_F(Accept, WorseCorruptionIsAFailure) {
  use_fake_gpus("9.0");
  run();
  warpcheck({"accept", "--why", "w"});
  EXPECT_EQ(run({"everywhere"}).exit_code, 0);
  use_fake_gpus("9.0:wrong");
  EXPECT_THAT(run({"everywhere"}).output, HasSubstr("it was accepted as another failure"));
}

TEST_F(Accept, ASteadyFailureThatComesBackIsNewButAFlakeIsNot) {
  use_fake_gpus("9.0");
  const auto night = [&](const char* kernel) {
    add_case("a", fmt::format("program: {{command: '{}'}}", kernel));
    return run({"a"}).exit_code;
  };
  EXPECT_EQ(night("false"), 1);
  for (const int code : {1, 1, 0}) {
    warpcheck({"accept", "--why", "w"});
    EXPECT_EQ(night("false"), 0);
    EXPECT_EQ(night("true"), 0);
    // By its third spell it has shown itself to be a flake.
    EXPECT_EQ(night("false"), code);
    EXPECT_EQ(night("false"), code);
  }
}

TEST_F(Accept, ARelapseCanBeAcceptedForEachLabel) {
  use_fake_gpus("9.0");
  const auto nights = [&](const char* command) {
    add_case("a", fmt::format("program: {{command: '{}'}}", command));
    return run({"a", "--label", "nightly"}).exit_code + run({"a", "--label", "weekly"}).exit_code;
  };
  nights("false");
  warpcheck({"accept", "--why", "w"});
  nights("true");
  EXPECT_EQ(nights("false"), 2);
  for (const char* label : {"nightly", "weekly"}) warpcheck({"accept", "--label", label, "--why", "w"});
  EXPECT_EQ(nights("false"), 0);
}

TEST_F(Accept, ItsFileIsReadAtAnySizeWithAnyNamesAndAfterAFormatter) {
  std::string lines;
  for (int n = 0; n < 100'000; ++n) {
    lines += fmt::format(R"({{"run":"r","started":"2026-01-01T00:00:00Z","case_name":"gone::test_attention[[{0}: #x",)"
                         R"("device":"H100","driver":"r580","status":"fail","cause":"mismatch","detail":"got {0}"}})"
                         "\n",
                         n);
  }
  write("many.jsonl", lines);
  warpcheck({"import", "many.jsonl"});
  EXPECT_THAT(warpcheck({"accept", "--why", "w"}).output, HasSubstr("100,000 failing tests"));
  write("known.yaml", "\xEF\xBB\xBF# A licence.\r\n---\r\n" + replace_all(accepted(), "\n", "\r\n"));
  EXPECT_THAT(warpcheck({"accept", "--why", "w"}).output, HasSubstr(": 0 failing tests"));
}

}  // namespace
}  // namespace warpcheck
