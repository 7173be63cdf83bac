#include <sstream>

#include "history/analysis/standard.hpp"
#include "history/made_up_farm.hpp"
#include "kit/sandbox.hpp"

namespace warpcheck {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Speed : public MadeUpFarm {
 protected:
  Speed() {
    cases = {"a"};
    toolkits = {"12.4.131"};
    archs = {"sm_90"};
    gpus = 1;
    noise = 0.002;
  }

  // Returns the nights on which each case was below its standard.
  std::map<std::string, std::set<RunIndex>> red_nights(const Acceptances& accepted = {}) {
    const LaneHistory& history = look();
    std::map<std::string, std::set<RunIndex>> nights;
    for (const RunIndex run : history.newest_first()) {
      const std::vector<RunIndex> runs = runs_like(history, run);
      for (const LaneChange& change :
           shortfalls_of(history, history.chosen_lanes(), run, std::span(runs).subspan(1), accepted))
        nights[change.lane.case_name].insert(run + 1);
    }
    return nights;
  }

  static std::set<RunIndex> nights(RunIndex first, RunIndex last) {
    const auto all = std::views::iota(first, last + 1);
    return {all.begin(), all.end()};
  }
};

TEST_F(Speed, ASmallStepAndACreepAreFoundAndStay) {
  cases = {"step", "creep", "slow-creep", "sudden", "blip", "sound", "at-once"};
  for (const bool is_rented : {false, true}) {
    file = folder / (is_rented ? "rented" : "fixed");
    start_again();
    run_nights(130, [&](const Lane& lane) {
      const int since = std::max(lane.night - 10, 0);
      *lane.result.time_ms *= lane.is("step") && since > 0           ? 1.03
                              : lane.is("creep")                     ? std::pow(1.01, since)
                              : lane.is("slow-creep")                ? std::pow(1.001, since)
                              : lane.is("sudden") && since > 0       ? 3
                              : lane.is("blip") && since == 1        ? 1.08
                              : lane.is("at-once") && lane.night > 1 ? 3
                                                                     : 1;
      if (is_rented) lane.result.device = fmt::format("GPU-{}", lane.night);
    });
    auto red = red_nights();
    EXPECT_EQ(red["step"], nights(13, 130));
    EXPECT_EQ(red["sudden"], nights(11, 130));
    EXPECT_EQ(red["at-once"], nights(2, 130));
    EXPECT_TRUE(std::ranges::includes(red["creep"], nights(19, 130)));
    EXPECT_TRUE(std::ranges::includes(red["slow-creep"], nights(105, 130)));
    EXPECT_THAT(red["blip"], IsEmpty());
    EXPECT_THAT(red["sound"], IsEmpty());
  }
}

TEST_F(Speed, TheStandardRisesBySteadyNightsAndFallsByAccept) {
  cases = {"lucky", "faster"};
  run_nights(40, [](const Lane& lane) {
    if (lane.night > 10 && lane.night <= (lane.is("lucky") ? 12 : 20)) *lane.result.time_ms /= 2;
    if (lane.night > 35) *lane.result.time_ms *= 2;
  });
  Acceptances accepted;
  accepted.insert({"faster", Acceptance::Kind::slower, {}, {"12.4", "sm_90", "", "H100"}, "", "night-23"});
  EXPECT_EQ(red_nights()["lucky"], nights(36, 40));
  EXPECT_EQ(red_nights()["faster"], nights(21, 40));
  EXPECT_THAT(red_nights(accepted)["faster"], ElementsAre(21, 22, 36, 37, 38, 39, 40));
}

TEST_F(Speed, NeitherItsOwnNoiseNorAnAcceptedOneHidesASlowdown) {
  cases = {"noisy", "twice"};
  run_nights(60, [](const Lane& lane) {
    if (lane.night > 10) *lane.result.time_ms *= lane.is("noisy") ? 2 + lane.night % 2 : lane.night > 13 ? 1.38 : 1.2;
  });
  Acceptances accepted;
  accepted.insert({"twice", Acceptance::Kind::slower, {}, {"12.4", "sm_90", "", "H100"}, "", "night-12"});
  EXPECT_EQ(red_nights()["noisy"], nights(11, 60));
  EXPECT_EQ(red_nights(accepted)["twice"].size(), 1 + nights(14, 60).size());
}

TEST_F(Speed, CardsMayDifferALittleButNoneMayGetSlower) {
  gpus = 3;
  run_nights(30, [](const Lane& lane) {
    if (lane.gpu == 0 && lane.night > 10) lane.result.device = "GPU-new";
    if (lane.gpu == 1 || lane.result.device == "GPU-new") *lane.result.time_ms *= 1.08;
    if (lane.gpu == 2 && lane.night > 25) *lane.result.time_ms *= 1.03;
  });
  EXPECT_EQ(red_nights()["a"], nights(28, 30));
}

TEST_F(Speed, NoiseRaisesNoAlarm) {
  cases = {"a", "b", "c", "d"};
  for (const double spread : {0.005, 0.02, 0.05}) {
    noise = spread;
    file = folder / std::to_string(spread);
    start_again();
    run_nights(100, [](const Lane&) {});
    EXPECT_THAT(red_nights(), IsEmpty()) << spread;
  }
}

// Each line has the nanoseconds of a shipped case in 30 runs on one H200, and then in 30 on another.
TEST_F(Speed, RealTimesRaiseNoAlarmHoweverTheCardsAreSwapped) {
  std::map<std::string, std::vector<double>> times;
  std::istringstream lines(read_file(kit::source_folder() / "harness/tests/fixtures/h200-timed-nights.txt"));
  cases.clear();
  for (std::string name; lines >> name;) {
    cases.push_back(name);
    std::copy_n(std::istream_iterator<double>(lines), 60, std::back_inserter(times[name]));
  }
  ASSERT_EQ(cases.size(), 7);
  for (const int stay : {1, 5, 30, -30}) {
    file = folder / std::to_string(stay);
    start_again();
    run_nights(61, [&, length = std::abs(stay)](const Lane& lane) {
      const int night = (lane.night - 1) % 60;
      const int card = (night / length + (stay < 0 ? 1 : 0)) % 2;
      const int own_night = night / (2 * length) * length + night % length;
      lane.result.device = fmt::format("GPU-{}", card);
      lane.result.time_ms = times.at(lane.result.case_name).at(30 * card + own_night) / 1e6;
      if (lane.night == 61 && lane.is("timed/division")) *lane.result.time_ms *= 1.5;
    });
    EXPECT_THAT(red_nights(), ElementsAre(testing::Pair("timed/division", nights(61, 61)))) << stay;
  }
}

}  // namespace
}  // namespace warpcheck
