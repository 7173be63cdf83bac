#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "history/analysis/blame.hpp"
#include "history/analysis/flakiness.hpp"
#include "history/analysis/regressions.hpp"
#include "history/analysis/run_verdict.hpp"
#include "history/made_up_farm.hpp"

namespace warpcheck {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// Each test says which card a GPU of the farm is on each night.
class Fleet : public MadeUpFarm {
 protected:
  Fleet() {
    cases = {"broke", "mended", "old", "sound"};
    toolkits = {"12.4.131"};
    archs = {"sm_90"};
  }

  static void plant_faults(const Lane& lane) {
    lane.fail_if(lane.is("old") || (lane.is("broke") && lane.night >= 12) || (lane.is("mended") && lane.night <= 6));
  }

  std::set<std::string> regressions() {
    const LaneHistory& history = look();
    std::set<std::string> found;
    for (const LaneChange& change : find_regressions(history, lane_streaks(history)))
      found.insert(fmt::format("{} {}", name_of(change.kind), change.lane.case_name));
    return found;
  }

  // Returns each case that is blamed, with the card if one is.
  std::set<std::string> blamed() {
    const LaneHistory& history = look();
    std::set<std::string> found;
    const Streaks streaks = lane_streaks(history);
    for (const BlameGroup& group : find_blame(history, streaks)) {
      for (const std::string_view name : group.cases)
        found.insert(fmt::format("{}{}", name, fmt::join(values_of(group.separation.bad, Factor::device), "")));
    }
    return found;
  }

  std::set<std::string> new_failures(const std::string& run) const {
    const auto database = open();
    const RunVerdict verdict = judge_run(database, find_run(database, run), {{.only_new = true}});
    std::set<std::string> found;
    for (const Result& failure : verdict.new_failures) found.insert(failure.case_name);
    for (const LaneChange& change : verdict.setbacks)
      found.insert(fmt::format("{} {}", name_of(change.setback), change.lane.case_name));
    return found;
  }
};

TEST_F(Fleet, RentedAndScheduledCardsGiveTheAnswersOfOneCard) {
  const std::vector<std::pair<int, std::function<int(const Lane&)>>> fleets{
      {1, [](const Lane& lane) { return lane.night; }},
      {4, [](const Lane& lane) { return 4 * lane.night + lane.gpu; }},
      {1, [](const Lane& lane) { return lane.night / 5; }},
      {1, [](const Lane& lane) { return lane.night * 3 % 5; }},
      {2, [](const Lane& lane) { return (2 * lane.night + lane.gpu) % 7; }}};
  for (const auto& fleet : fleets) {
    SCOPED_TRACE(&fleet - fleets.data());
    file = folder / std::to_string(&fleet - fleets.data());
    gpus = fleet.first;
    start_again();
    run_nights(12, [&](const Lane& lane) {
      lane.result.device = fmt::format("GPU-{}", fleet.second(lane));
      plant_faults(lane);
    });
    EXPECT_THAT(regressions(), ElementsAre("broke broke"));
    EXPECT_THAT(blamed(), ElementsAre("broke", "old"));
    EXPECT_THAT(new_failures("night-11"), IsEmpty());
    EXPECT_THAT(new_failures("night-12"), ElementsAre("broke"));
  }
}

TEST_F(Fleet, TimesAndFlakesAreFollowedFromCardToCard) {
  gpus = 1;
  run_nights(12, [](const Lane& lane) {
    lane.result.device = fmt::format("GPU-{}", lane.night);
    if (lane.is("broke") && lane.night == 12) lane.result.time_ms = 2;
    lane.fail_if(lane.is("old") && lane.night == 3, Status::flaky);
  });
  EXPECT_THAT(regressions(), ElementsAre("slower broke"));
  EXPECT_EQ(look().lanes().size(), cases.size());
  EXPECT_THAT(measure_flakiness(look(), 12).by_device, ElementsAre(testing::Field(&FlakeRate::name, "GPU-3")));
}

TEST_F(Fleet, ABadCardThatKeepsComingBackIsNamed) {
  gpus = 1;
  run_nights(12, [](const Lane& lane) {
    lane.result.device = fmt::format("GPU-{}", lane.night % 4);
    lane.fail_if(lane.is("broke") && lane.night % 4 == 1);
  });
  EXPECT_THAT(blamed(), ElementsAre("brokeGPU-1"));
}

TEST_F(Fleet, HostsThatRunApartKeepTheirBadCardAndTheirLostOne) {
  run_nights(12, [](const Lane& lane) {
    lane.result.run += lane.result.host;
    lane.fail_if(lane.is("broke") && lane.gpu == 2 && lane.night == 12);
    lane.drop_if(lane.gpu == 5 && lane.night > 10);
  });
  EXPECT_THAT(blamed(), ElementsAre("brokeGPU-2"));
  EXPECT_THAT(regressions(), testing::IsSupersetOf({"broke broke", "removed *"}));
}

TEST_F(Fleet, ANewCardIsNotForgivenWhatOnlyItsPredecessorFailed) {
  run_nights(2, [](const Lane& lane) {
    if (lane.gpu == 2 && lane.night == 2) lane.result.device = "GPU-new";
    lane.fail_if(lane.is("old") || (lane.is("broke") && lane.gpu == 2));
  });
  EXPECT_THAT(new_failures("night-02"), ElementsAre("broke"));
}

TEST_F(Fleet, AnotherModelHasNoPast) {
  gpus = 1;
  run_nights(2, [](const Lane& lane) {
    lane.result.device = lane.result.device_name = fmt::format("GPU-{}", lane.night);
    lane.fail_if(lane.is("old"));
  });
  EXPECT_THAT(new_failures("night-02"), testing::IsSupersetOf({"old", "coverage sound"}));
}

TEST_F(Fleet, ARenamedToolkitKeepsItsPast) {
  run_nights(12, [](const Lane& lane) {
    if (lane.night >= 7) lane.result.toolkit = lane.night < 12 ? "12.4.131" : "stable";
    plant_faults(lane);
  });
  EXPECT_THAT(regressions(), ElementsAre("broke broke"));
  EXPECT_THAT(blamed(), ElementsAre("broke", "old"));
  EXPECT_THAT(new_failures("night-07"), IsEmpty());
  EXPECT_THAT(new_failures("night-12"), ElementsAre("broke"));
}

TEST_F(Fleet, ATestIsNotTheProgramOfOneWhoseNameBeginsWithItsOwn) {
  cases = {"unit::ns", "unit::ns::sorts"};
  run_nights(2, [](const Lane& lane) {
    lane.fail_if(lane.night == 2 && lane.is("unit::ns"));
    lane.drop_if(lane.night == 2 && lane.is("unit::ns::sorts"));
  });
  EXPECT_THAT(regressions(), ElementsAre("broke unit::ns", "removed unit::ns::sorts"));
}

TEST_F(Fleet, ASuiteThatStopsCompilingIsARegressionOfItsTests) {
  cases = {"unit::A.B"};
  run_nights(3, [](const Lane& lane) {
    if (lane.night != 2) lane.give_to_its_program();
    lane.fail_if(lane.night != 2, Status::fail, Cause::build);
  });
  EXPECT_THAT(regressions(), ElementsAre("broke unit::A.B"));
  EXPECT_THAT(new_failures("night-03"), ElementsAre("coverage unit::A.B", "unit"));
}

TEST_F(Fleet, AParameterIsBlamedWhereItsSiblingsPass) {
  cases = {"halve[n=1,ftz=true]", "halve[n=1,ftz=false]", "halve[n=9,ftz=true]", "halve[n=9,ftz=false]"};
  run_nights(1, [](const Lane& lane) { lane.fail_if(lane.result.case_name.ends_with("true]")); });
  const LaneHistory& history = look();
  const Streaks streaks = lane_streaks(history);
  const std::vector<BlameGroup> groups = find_blame(history, streaks);
  ASSERT_EQ(groups.size(), 1);
  EXPECT_THAT(values_of(groups[0].separation.bad, Factor::params), ElementsAre("ftz=true"));
  EXPECT_THAT(groups[0].good_values(groups[0].separation, Factor::params), ElementsAre("ftz=false"));
}

}  // namespace
}  // namespace warpcheck
