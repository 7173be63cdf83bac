#include "history/analysis/blame.hpp"

#include <fmt/ranges.h>

#include "history/made_up_farm.hpp"

namespace warpcheck {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;

std::string separation_text(const Separation& separation) {
  std::string text;
  for (const Factor factor : separation.factors) {
    text += fmt::format("{}={} ", name_of(factor), fmt::join(values_of(separation.bad, factor), ","));
  }
  return text;
}

class Blame : public MadeUpFarm {
 protected:
  // "driver=580.65 or device_name=A100 in a b"
  std::vector<std::string> blamed(const HistoryFilter& filter = {}) {
    const LaneHistory& history = look(filter);
    streaks = lane_streaks(history);
    groups = find_blame(history, streaks);
    std::vector<std::string> lines;
    for (const BlameGroup& group : groups) {
      std::string line = separation_text(group.separation);
      for (const Separation& rival : group.rivals) line += "or " + separation_text(rival);
      lines.push_back(fmt::format("{}in {}", line, fmt::join(group.cases, " ")));
    }
    return lines;
  }

  Streaks streaks;
  std::vector<BlameGroup> groups;
};

TEST_F(Blame, OneDriverComesBeforeItsFourCards) {
  run_nights(1, [](const Lane& lane) {
    if (lane.gpu < 4) lane.result.driver = "580.65";
    lane.fail_if(lane.is("a") && lane.gpu < 4);
  });
  EXPECT_THAT(blamed(), ElementsAre("driver=580.65 in a"));
  EXPECT_EQ(groups.at(0).code, CodeChange::same);
}

TEST_F(Blame, ADriverThatReachedEveryGpuAtOnceIsFoundInThePast) {
  run_nights(5, [](const Lane& lane) {
    if (lane.night >= 3) lane.result.driver = "580.65";
    lane.fail_if(lane.night >= 3 && (lane.is("a") || lane.result.toolkit == "12.4"));
  });
  EXPECT_THAT(blamed(), ElementsAre("driver=580.65 in a", "toolkit=12.4.131 driver=580.65 in b"));
  EXPECT_EQ(groups.at(0).broke_in, 2);
}

TEST_F(Blame, ABadToolkitIsFoundEvenWhenItsFailureIsKnown) {
  run_nights(2, [](const Lane& lane) {
    lane.fail_if(lane.is("a") && lane.result.toolkit != "12.4", Status::xfail);
    lane.fail_if(lane.is("b") && lane.result.toolkit == "12.9");
  });
  EXPECT_THAT(blamed(), ElementsAre("toolkit=12.9.86 in b", "toolkit=12.6.85,12.9.86,12.10.1 in a"));
  EXPECT_TRUE(groups.at(1).known);
  EXPECT_EQ(groups.at(1).code, CodeChange::changed);
}

TEST_F(Blame, ACardThatGoesBadIsFoundDespiteItsOwnPastPasses) {
  run_nights(4, [](const Lane& lane) { lane.fail_if(lane.gpu == 5 && lane.night > 2); });
  EXPECT_THAT(blamed(), ElementsAre("device=GPU-5 in a b"));
}

TEST_F(Blame, APairIsNamedWhenNeitherFactorWillDoAlone) {
  run_nights(1, [](const Lane& lane) { lane.fail_if(lane.result.toolkit == "12.9" && lane.result.arch == "sm_90"); });
  EXPECT_THAT(blamed(), ElementsAre("toolkit=12.9.86 arch=sm_90 in a b"));
}

TEST_F(Blame, ConfoundedFactorsAreRivalsUntilARunTellsThemApart) {
  const auto plant = [](const Lane& lane) {
    if (lane.gpu >= 4) lane.result.device_name = "A100";
    if (lane.gpu >= 4 && lane.night == 1) lane.result.driver = "580.65";
    lane.fail_if(lane.is("a") && lane.gpu >= 4);
    lane.drop_if(lane.night == 2 && lane.gpu != 4);
  };
  run_nights(1, plant);
  EXPECT_THAT(blamed(), ElementsAre("driver=580.65 or device_name=A100 in a"));
  run_nights(1, plant);
  EXPECT_THAT(blamed(), ElementsAre("device_name=A100 in a"));
}

TEST_F(Blame, TwoFaultsInOneCaseAreToldApart) {
  run_nights(1,
             [](const Lane& lane) { lane.fail_if(lane.gpu == 2 || (lane.is("a") && lane.result.toolkit == "12.10")); });
  EXPECT_THAT(blamed(), UnorderedElementsAre("toolkit=12.10.1 in a", "device=GPU-2 in a b"));
}

TEST_F(Blame, EditedCasesFormOneGroup) {
  run_nights(2, [](const Lane& lane) {
    if (lane.night == 2) lane.result.case_hash = lane.result.case_name + "2";
    lane.fail_if(lane.night == 2);
  });
  EXPECT_THAT(blamed(), ElementsAre("case_hash=a2,b2 in a b"));
}

TEST_F(Blame, InventsNoFactorFromPassesThatProveNothing) {
  run_nights(3, [](const Lane& lane) {
    lane.fail_if(lane.is("a") && lane.night == 3);
    lane.drop_if(lane.gpu == 7 && lane.night > 1);
  });
  Result on_cpu = sound_result("a", 3);
  remove_device(on_cpu);
  const Result built = with_status(on_cpu, Status::built, Cause::none);
  on_cpu.device = cpu_device;
  on_cpu.toolkit = on_cpu.toolkit_version = on_cpu.arch = "";
  store({on_cpu, built});
  EXPECT_THAT(blamed(), ElementsAre("in a"));
  EXPECT_TRUE(groups.at(0).passes.empty());
}

TEST_F(Blame, ACompilerCrashIsNeverLaidOnAGpu) {
  run_nights(1, [](const Lane& lane) {
    lane.fail_if(lane.is("a") && lane.result.arch == "sm_90", Status::fail, Cause::build);
    lane.drop_if((lane.gpu == 0) != (lane.result.arch == "sm_90"));
  });
  EXPECT_THAT(blamed(), ElementsAre("arch=sm_90 in a"));
}

TEST_F(Blame, AProgramsTestsSpeakForIt) {
  cases = {"p::Suite.Test"};
  const auto plant = [](const Lane& lane) {
    if (lane.night > 1 || lane.result.toolkit != "12.9") return;
    lane.fail_if(true, Status::fail, Cause::build);
    lane.give_to_its_program();
  };
  run_nights(1, plant);
  EXPECT_THAT(blamed(), ElementsAre("toolkit=12.9.86 in p"));
  run_nights(1, plant);
  EXPECT_THAT(blamed(), ElementsAre());
}

TEST_F(Blame, AMorningOfHundredsOfFailuresIsAHandfulOfGroups) {
  cases.clear();
  for (int i = 0; i < 30; ++i) cases.push_back(std::to_string(i));
  std::mt19937 random(2);
  run_nights(1, [&](const Lane& lane) {
    const int number = std::stoi(lane.result.case_name);
    if (lane.gpu < 4) lane.result.driver = "580.65";
    lane.fail_if(number < 10   ? lane.gpu < 4
                 : number < 15 ? lane.result.toolkit == "12.6"
                               : lane.gpu == 6 && random() % 3 == 0);
  });
  EXPECT_THAT(blamed(), ElementsAre(testing::StartsWith("driver=580.65 in 0 1 2"), "toolkit=12.6.85 in 10 11 12 13 14",
                                    testing::StartsWith("device=GPU-6 in")));
  EXPECT_GT(groups.at(0).lanes.size() + groups.at(1).lanes.size() + groups.at(2).lanes.size(), 400);
  EXPECT_FALSE(groups.at(2).exact);
}

// One test of a suite on one card, with a new commit each night.
class BlameOverTime : public Blame {
 protected:
  BlameOverTime() {
    cases = {"s::t"};
    toolkits.resize(1);
    archs.resize(1);
    gpus = 1;
  }

  void commit_nights(int nights, const std::function<void(const Lane&)>& plant) {
    run_nights(nights, [&](const Lane& lane) {
      lane.result.revision = fmt::format("c{}", lane.night);
      plant(lane);
    });
  }

  void load(int night, const Packages& packages) const {
    RunPart part = part_for(sound_result("s", night), RunState::complete);
    part.revision = fmt::format("c{}", night);
    part.packages["s"]["12.4"] = packages;
    store(part);
  }
};

TEST_F(BlameOverTime, AllThatChangedTogetherIsNamed) {
  load(2, {{"blas", "1"}, {"numpy", "1"}, {"torch", "1"}});
  load(3, {{"blas", "2"}, {"numpy", "1"}, {"torch", "2"}, {"new", "1"}});
  commit_nights(5, [](const Lane& lane) {
    if (lane.night >= 3) lane.result.driver = "580.65";
    lane.fail_if(lane.night >= 3);
  });
  EXPECT_THAT(blamed(), ElementsAre("driver=580.65 or packages=blas 2,torch 2 or revision=c3 in s::t"));
  EXPECT_EQ(groups.at(0).last_good, 1);
}

TEST_F(BlameOverTime, APassAtTheNewCommitClearsIt) {
  gpus = 8;
  commit_nights(4, [](const Lane& lane) {
    if (lane.night >= 3 && lane.gpu < 4) lane.result.driver = "580.65";
    lane.fail_if(lane.night >= 3 && lane.gpu < 4);
  });
  EXPECT_THAT(blamed(), ElementsAre("driver=580.65 in s::t"));
}

TEST_F(BlameOverTime, ACommitMayBreakOneTargetAlone) {
  archs = {"sm_90", "compute_80"};
  commit_nights(4, [](const Lane& lane) { lane.fail_if(lane.night >= 3 && lane.result.arch == "sm_90"); });
  EXPECT_THAT(blamed(), ElementsAre("arch=sm_90 revision=c3 in s::t"));
}

TEST_F(BlameOverTime, ACommitStaysSuspectBesideANewToolkitOrAModelThatPasses) {
  cases = {"s::t", "s::u"};
  gpus = 2;
  commit_nights(4, [](const Lane& lane) {
    if (lane.gpu == 1) lane.result.device_name = "A100";
    if (lane.night < 3) return;
    if (lane.is("s::t")) lane.result.toolkit = lane.result.toolkit_version = "13.1";
    if (lane.is("s::u") && lane.gpu == 0) lane.result.driver = "580.65";
    lane.fail_if(lane.is("s::t") || lane.gpu == 0);
  });
  EXPECT_THAT(blamed(), ElementsAre("toolkit=13.1 or revision=c3 in s::t",
                                    "driver=580.65 or device_name=H100 revision=c3 in s::u"));
}

TEST_F(BlameOverTime, ARunOfTheGoodCommitDecides) {
  cases = {"s::t", "s::u"};
  commit_nights(4, [](const Lane& lane) {
    if (lane.night >= 3) lane.result.driver = "580.65";
    if (lane.night == 4) lane.result.revision = "c2";
    lane.fail_if(lane.night == 3 || (lane.night == 4 && lane.is("s::t")));
  });
  EXPECT_THAT(blamed(), ElementsAre("driver=580.65 in s::t", "revision=c3 in s::u"));
}

TEST_F(BlameOverTime, BreaksThatWereMendedAreNoFlakes) {
  commit_nights(28, [](const Lane& lane) { lane.fail_if(lane.night % 11 == 5 || lane.night % 11 == 6); });
  EXPECT_THAT(blamed(), ElementsAre("revision=c27 in s::t"));
}

TEST_F(BlameOverTime, AKernelThatNoCommitHasTouchedClearsThem) {
  cases = {"kernel"};
  commit_nights(4, [](const Lane& lane) {
    if (lane.night >= 3) lane.result.driver = "580.65";
    lane.fail_if(lane.night >= 3);
  });
  EXPECT_THAT(blamed(), ElementsAre("driver=580.65 in kernel"));
}

TEST_F(BlameOverTime, ARentedCardIsSuspectUntilTheNextOneFailsToo) {
  const auto plant = [](const Lane& lane) {
    lane.result.device = fmt::format("GPU-{}", lane.night);
    lane.fail_if(lane.night >= 4);
  };
  commit_nights(4, plant);
  EXPECT_THAT(blamed(), ElementsAre("revision=c4 or device=GPU-4 in s::t"));
  commit_nights(1, plant);
  EXPECT_THAT(blamed(), ElementsAre("revision=c4 in s::t"));
}

TEST_F(BlameOverTime, RentedCardsThatFailAlikePointToTheirModel) {
  gpus = 2;
  commit_nights(3, [](const Lane& lane) {
    lane.result.device = fmt::format("GPU-{}-{}", lane.gpu, lane.night);
    if (lane.gpu == 1) lane.result.device_name = "B200";
    lane.fail_if(lane.gpu == 1);
  });
  EXPECT_THAT(blamed(), ElementsAre("device_name=B200 in s::t"));
}

TEST_F(BlameOverTime, BadCardsInAQueueAreNamedOnEveryNight) {
  cases = {"s::t", "s::u", "s::v"};
  const auto plant = [](const Lane& lane) {
    const char card = std::string_view("abxcydabxcydaxbe")[lane.night - 1];
    lane.result.device = card;
    lane.fail_if(card >= 'x');
  };
  commit_nights(13, plant);
  for (int night = 14; night <= 16; ++night) {
    commit_nights(1, plant);
    EXPECT_THAT(blamed(), ElementsAre("device=x,y in s::t s::u s::v")) << night;
  }
}

TEST_F(BlameOverTime, ACardThatFailsEachTestOnlyOnceIsFoundByThemAll) {
  gpus = 8;
  cases = {"s::0", "s::1", "s::2", "s::3", "s::4", "s::5", "s::6", "s::7"};
  commit_nights(12, [](const Lane& lane) {
    lane.fail_if(lane.gpu == 3 && lane.result.test == std::to_string(lane.night - 5), Status::flaky);
  });
  EXPECT_THAT(blamed(), ElementsAre(testing::StartsWith("device=GPU-3 in s::0 s::1")));
  EXPECT_FALSE(groups.at(0).exact);
}

TEST_F(BlameOverTime, AFlakeThatHasStoppedOrBecomeSteadyIsNoLongerOne) {
  gpus = 4;
  const auto plant = [](const Lane& lane) {
    lane.fail_if(lane.night <= 12 && lane.night % 4 == lane.gpu, Status::flaky);
    lane.fail_if(lane.night > 24);
  };
  commit_nights(12, plant);
  EXPECT_THAT(blamed(), ElementsAre(testing::AnyOf(testing::StartsWith("or "), "in s::t")));
  EXPECT_EQ(groups.at(0).tally.failed, 12);
  commit_nights(12, plant);
  EXPECT_THAT(blamed(), ElementsAre());
  commit_nights(1, plant);
  EXPECT_THAT(blamed(), ElementsAre("revision=c25 in s::t"));
}

TEST(Separations, AccountForEachFailureOnceAndCoverNoPass) {
  std::mt19937 random(3);
  const std::array<std::string_view, 3> names{"x", "y", "z"};
  for (int round = 0; round < 100; ++round) {
    std::set<FactorSetting> failures;
    std::set<FactorSetting> passes;
    for (int i = 0; i < 12; ++i) {
      FactorSetting setting;
      for (const Factor factor : all_factors) setting[factor] = names.at(random() % names.size());
      if (!failures.contains(setting) && !passes.contains(setting)) (i % 3 == 0 ? failures : passes).insert(setting);
    }
    std::multiset<FactorSetting> accounted;
    for (const FailureAccount& account : explain_failures(failures, passes)) {
      accounted.insert(account.failures.begin(), account.failures.end());
      ASSERT_FALSE(account.candidates.empty());
      for (const auto& [factors, bad] : account.candidates) {
        for (const FactorSetting& failure : account.failures) EXPECT_TRUE(bad.contains(failure.only(factors)));
        for (const FactorSetting& pass : passes) EXPECT_FALSE(bad.contains(pass.only(factors)));
      }
    }
    EXPECT_TRUE(std::ranges::equal(accounted, failures));
  }
}

}  // namespace
}  // namespace warpcheck
