#include "history/analysis/regressions.hpp"

#include <fmt/ranges.h>

#include <ranges>

#include "history/made_up_farm.hpp"

namespace warpcheck {
namespace {

using LaneCounts = std::map<std::string, int>;

class Regressions : public MadeUpFarm {
 protected:
  // Counts the lanes of each "kind case last-good first-bad changed".
  LaneCounts found(const HistoryFilter& filter = {}) {
    const LaneHistory& history = look(filter);
    LaneCounts counts;
    for (const LaneChange& change : find_regressions(history, lane_streaks(history))) {
      ++counts[fmt::format("{} {} {} {} [{}]",
                           change.kind == LaneChangeKind::broke  ? "status"
                           : change.setback == Setback::coverage ? "coverage"
                                                                 : name_of(change.kind),
                           change.lane.case_name, change.last_good, change.first_bad,
                           fmt::join(change.changed | std::views::transform(&Difference::field), " "))];
    }
    return counts;
  }
};

TEST_F(Regressions, SteadyNoiseRaisesNothing) {
  noise = 0.08;
  run_nights(30, [](const Lane&) {});
  EXPECT_EQ(found(), LaneCounts());
}

TEST_F(Regressions, ABadDriverIsDatedAndNamed) {
  run_nights(6, [](const Lane& lane) {
    if (lane.night >= 4 && lane.gpu < 4) lane.result.driver = "580.65";
    lane.fail_if(lane.is("a") && lane.result.driver == "580.65");
  });
  EXPECT_EQ(found(), (LaneCounts{{"status a night-03 night-04 [driver]", 32}}));
  EXPECT_EQ(found({.last_run = "night-03"}), LaneCounts());
  EXPECT_EQ(found({.selection = {.toolkits = {"12.10"}, .devices = {"GPU-0", "GPU-7"}}}).begin()->second, 2);
}

TEST_F(Regressions, WhatIsMendedKnownOrNeverPassedIsNotListed) {
  cases = {"mended", "known", "always"};
  run_nights(4, [](const Lane& lane) {
    lane.fail_if(lane.is("always") || (lane.is("mended") && lane.night == 3));
    lane.fail_if(lane.is("known") && lane.night > 2, Status::xfail);
  });
  EXPECT_EQ(found(), LaneCounts());
}

TEST_F(Regressions, ALaneThatHasBecomeFlakyEachNightIsOne) {
  const auto plant = [](const Lane& lane) {
    lane.fail_if(lane.is("a") && lane.night > 1 && lane.gpu == 0, Status::flaky);
  };
  run_nights(3, plant);
  EXPECT_EQ(found(), LaneCounts());
  run_nights(1, plant);
  EXPECT_EQ(found(), (LaneCounts{{"status a night-01 night-02 []", 8}}));
}

TEST_F(Regressions, AnOlderCommitMendsNoBuildButALabelThatStaysAtOneDoes) {
  cases = {"p::t"};
  gpus = 1;
  const auto night_at = [&](const char* label, const char* revision, bool builds) {
    run_nights(1, [&](const Lane& lane) {
      lane.result.label = label;
      lane.result.revision = revision;
      lane.fail_if(!builds, Status::fail, Cause::build);
      if (!builds) lane.give_to_its_program();
    });
    const LaneHistory& history = look();
    return std::ranges::any_of(lane_streaks(history).at(0), &Streak::is_failing);
  };
  EXPECT_FALSE(night_at("release", "r1", true));
  EXPECT_TRUE(night_at("nightly", "c2", false));
  EXPECT_TRUE(night_at("", "r1", true));
  EXPECT_TRUE(night_at("release", "r1", false));
  EXPECT_FALSE(night_at("release", "r1", true));
}

TEST_F(Regressions, APartialRunAnErrorAndAFlakeHideNothing) {
  run_nights(2, [](const Lane& lane) { lane.fail_if(lane.is("a") && lane.night == 2 && lane.gpu < 3); });
  run_nights(1, [](const Lane& lane) {
    lane.fail_if(lane.gpu == 0, Status::flaky);
    lane.fail_if(lane.gpu == 1, Status::error, Cause::host);
    lane.drop_if(lane.is("b") || lane.gpu > 1);
  });
  RunPart part = part_for(sound_result("a", 3), RunState::complete);
  part.scope = {.cases = {"a"}, .devices = {"0", "1"}};
  part.chosen = {"a", "--device=0", "--device=1"};
  store(part);
  EXPECT_EQ(found(), (LaneCounts{{"status a night-01 night-02 []", 24}}));
}

TEST_F(Regressions, ALaneIsJudgedByTheRunsStartNotByTheOrderOfImport) {
  store({with_status(sound_result("a", 3), Status::fail), sound_result("a", 1),
         with_status(sound_result("a", 2), Status::fail)});
  EXPECT_EQ(found(), (LaneCounts{{"status a night-01 night-02 []", 1}}));
}

TEST_F(Regressions, ALabelKeepsADevelopersRunsOut) {
  run_nights(3, [](const Lane& lane) {
    lane.fail_if(lane.is("a") && lane.night == 2);
    if (lane.night == 3) lane.result.label = "mine";
  });
  EXPECT_EQ(found(), LaneCounts());
  EXPECT_EQ(found({.label = "nightly"}), (LaneCounts{{"status a night-01 night-02 []", 64}}));
}

TEST_F(Regressions, ANewToolkitIsComparedWithTheNextOlderByVersion) {
  run_nights(4, [](const Lane& lane) {
    lane.fail_if(lane.is("a") && lane.result.toolkit == "12.10");
    lane.drop_if(lane.night < 3 && lane.result.toolkit == "12.10");
  });
  const LaneCounts expected{{"toolkit a night-04 night-03 [toolkit_version code_hash]", 16}};
  EXPECT_EQ(found(), expected);
  EXPECT_EQ(found({.selection = {.toolkits = {"12.10"}}}), expected);
}

TEST_F(Regressions, ALostGpuIsLostCoverage) {
  run_nights(5, [](const Lane& lane) {
    lane.fail_if(lane.gpu == 6 && lane.night == 5, Status::error, Cause::device_lost);
    lane.drop_if(lane.gpu == 7 && lane.night >= 4);
  });
  EXPECT_EQ(found(), (LaneCounts{{"coverage * night-03 night-04 []", 1}}));
  run_nights(1, [](const Lane&) {});
  EXPECT_EQ(found(), LaneCounts());
}

TEST_F(Regressions, OnlyARunThatCouldHaveUsedAGpuLosesIt) {
  gpus = 1;
  run_nights(2, [](const Lane& lane) {
    if (lane.night == 1) return;
    remove_device(lane.result);
    lane.result.status = Status::built;
  });
  EXPECT_EQ(found().size(), 2);
  RunPart build = part_for(sound_result("a", 2), RunState::complete);
  build.command = "build";
  store(build);
  EXPECT_EQ(found(), LaneCounts());
}

TEST_F(Regressions, ASkipWithNoDeviceUncoversEveryGpu) {
  run_nights(3, [](const Lane& lane) {
    if (lane.night == 1 || !lane.is("a") || lane.result.toolkit != "12.10") return;
    lane.fail_if(true, Status::skip, Cause::unsupported_arch);
    remove_device(lane.result);
  });
  EXPECT_EQ(found(), (LaneCounts{{"coverage a night-01 night-02 []", 16}}));
}

TEST_F(Regressions, ABuildThatBrokeIsMendedByRunningOnAGpu) {
  cases = {"a"};
  run_nights(2, [](const Lane& lane) {
    remove_device(lane.result);
    lane.result.status = Status::built;
    lane.fail_if(lane.night == 2, Status::fail, Cause::build);
  });
  EXPECT_EQ(found(), (LaneCounts{{"status a night-01 night-02 []", 8}}));
  run_nights(1, [](const Lane&) {});
  EXPECT_EQ(found(), LaneCounts());
}

TEST_F(Regressions, ASlowdownIsListedFromItsFirstNightUntilItIsMended) {
  gpus = 2;
  run_nights(20, [](const Lane& lane) {
    if (lane.is("a") ? lane.night >= 13 : lane.night == 15) *lane.result.time_ms *= 1.4;
  });
  EXPECT_EQ(found(), (LaneCounts{{"slower a night-12 night-13 []", 16}}));
  run_nights(1, [](const Lane&) {});
  EXPECT_EQ(found(), LaneCounts());
}

TEST_F(Regressions, OnlyResourcesBecomeTheNormAfterAHundredRuns) {
  cases = {"a"};
  toolkits = {"12.4.131"};
  archs = {"sm_90"};
  gpus = 2;
  const auto plant = [](const Lane& lane) {
    if (lane.night <= 10) return;
    *lane.result.time_ms *= 2;
    lane.result.registers = 64;
    lane.drop_if(lane.gpu == 1);
  };
  run_nights(110, plant);
  LaneCounts expected{{"coverage * night-10 night-11 []", 1},
                      {"slower a night-10 night-11 []", 1},
                      {"resources a night-10 night-11 []", 1}};
  EXPECT_EQ(found(), expected);
  run_nights(1, plant);
  expected.erase("resources a night-10 night-11 []");
  EXPECT_EQ(found(), expected);
}

TEST_F(Regressions, ResourcesCountWhenTheyCostOccupancyOrSpill) {
  cases = {"grew", "spills", "same-block", "shrank", "mended"};
  gpus = 1;
  run_nights(4, [](const Lane& lane) {
    lane.result.registers = 33;
    if (lane.night < 3) return;
    if (lane.is("grew") || (lane.is("mended") && lane.night == 3)) lane.result.registers = 41;
    if (lane.is("same-block")) lane.result.registers = 40;
    if (lane.is("shrank")) lane.result.registers = 16;
    if (lane.is("spills")) lane.result.spill_bytes = 4;
    lane.result.case_hash = "edited";
  });
  EXPECT_EQ(found(), (LaneCounts{{"resources grew night-02 night-03 [case_hash]", 8},
                                 {"resources spills night-02 night-03 [case_hash]", 8}}));
}

}  // namespace
}  // namespace warpcheck
