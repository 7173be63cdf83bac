#include "history/analysis/run_verdict.hpp"

#include "history/made_up.hpp"

namespace warpcheck {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

class Gate : public MadeUpHistory {
 protected:
  RunVerdict judge(const GateRules& rules = {}, std::string_view run = "latest") const {
    const auto database = open();
    return judge_run(database, find_run(database, run), rules);
  }

  static Result failing(const std::string& name, int night, const std::string& label = "nightly") {
    Result result = with_status(sound_result(name, night), Status::fail);
    result.label = label;
    return result;
  }
};

TEST_F(Gate, OnlyFailAndFlakyAreFailuresAndOnlyVerdictsAreChecks) {
  for (const Status status : all_statuses) {
    store({with_status(sound_result("a", static_cast<int>(id_of(status)) + 1), status)});
    const RunVerdict verdict = judge();
    EXPECT_EQ(verdict.failures(), status == Status::fail || status == Status::flaky ? 1 : 0) << name_of(status);
    EXPECT_EQ(verdict.is_incomplete(), status == Status::built || status == Status::skip || status == Status::error);
  }
}

TEST_F(Gate, AnErrorAmongPassesIsIncompleteEvenIfItIsNotNew) {
  for (const int night : {1, 2})
    store({sound_result("a", night), with_status(sound_result("b", night), Status::error)});
  EXPECT_TRUE(judge({{.only_new = true}}).is_incomplete());
}

TEST_F(Gate, BuiltIsEnoughOnlyForABuild) {
  store({with_status(sound_result(), Status::built, Cause::none)});
  RunPart part = part_for(sound_result(), RunState::complete);
  part.command = "build";
  store(part);
  EXPECT_FALSE(judge({.pool = {{"node1", 8}}}).is_incomplete());
  store(part_for(sound_result(), RunState::complete));
  EXPECT_THAT(judge().gaps, ElementsAre(HasSubstr("could run nothing"), "nothing was checked"));
}

TEST_F(Gate, AnUnfinishedPartOrAGapIsIncomplete) {
  store({sound_result()});
  store(part_for(sound_result(), RunState::running));
  EXPECT_THAT(judge().gaps, ElementsAre(HasSubstr("has not ended on node1")));
  store(part_for(sound_result(), RunState::interrupted));
  EXPECT_THAT(judge().gaps, ElementsAre(HasSubstr("interrupted")));
  RunPart part = part_for(sound_result(), RunState::complete);
  store(part);
  EXPECT_FALSE(judge().is_incomplete());
  part.gaps = {"toolkit 12.4 is not installed"};
  store(part);
  EXPECT_THAT(judge().gaps, ElementsAre("node1: toolkit 12.4 is not installed"));
}

TEST_F(Gate, ThePoolCountsGpusThatGaveAVerdictOverAllHosts) {
  const auto on = [](const char* host, const char* device, Status status) {
    Result result = with_status(sound_result(), status);
    result.host = host;
    result.device = device;
    return result;
  };
  RunPart part = part_for(sound_result(), RunState::complete);
  part.pool = {{"node1", 2}, {"node2", 1}};
  store(part);
  store({sound_result(), on("node1", "cpu", Status::pass), on("node1", "GPU-1", Status::skip)});
  EXPECT_THAT(judge().gaps, ElementsAre(HasSubstr("2 GPUs on node1, but only 1"), HasSubstr("node2, but none")));
  store({on("node1", "GPU-2", Status::xfail), on("node2", "GPU-4", Status::pass)});
  EXPECT_FALSE(judge().is_incomplete());
  EXPECT_THAT(judge({.pool = {{"node3", 1}}}).gaps, ElementsAre(HasSubstr("node3")));
}

TEST_F(Gate, ANewFailureIsOneThatItsLaneDidNotHaveInTheBaseline) {
  Result elsewhere = failing("old", 3);
  elsewhere.device = "GPU-1";
  elsewhere.device_name = "A100";
  store({failing("old", 1), sound_result("broke", 1), with_status(sound_result("worse", 1), Status::flaky),
         failing("broke", 2, "mine"), failing("old", 3), failing("broke", 3), failing("worse", 3), elsewhere});
  const RunVerdict verdict = judge({{.only_new = true}});
  EXPECT_EQ(verdict.baseline->name, "night-01");
  EXPECT_THAT(verdict.old_failures, ElementsAre(failing("old", 3)));
  EXPECT_EQ(verdict.failures(), 3);
  EXPECT_EQ(judge().failures(), 4);
  for (const char* baseline : {"mine", "night-02", "latest"}) {
    EXPECT_THAT(judge({{.only_new = true}, baseline}).old_failures, ElementsAre(Field(&Result::case_name, "broke")));
  }
}

TEST_F(Gate, ARunIsNeverForgivenByItselfOrByALaterNight) {
  store({failing("a", 1), failing("a", 2)});
  EXPECT_EQ(judge({{.only_new = true}}, "night-01").failures(), 1);
  EXPECT_EQ(judge({{.only_new = true}, "nightly"}, "night-01").failures(), 1);
  EXPECT_THAT(input_error_of([&] { judge({{.only_new = true}, "night-02"}); }), HasSubstr("its own baseline"));
  EXPECT_THAT(input_error_of([&] { judge({{.only_new = true}, "nihgtly"}); }), HasSubstr("no run or label"));
}

}  // namespace
}  // namespace warpcheck
