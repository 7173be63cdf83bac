#include "history/store/prune.hpp"

#include "history/analysis/regressions.hpp"
#include "history/made_up_farm.hpp"

namespace warpcheck {
namespace {

using testing::ElementsAre;

class Prune : public MadeUpFarm {
 protected:
  std::vector<std::string> left_after(const Retention& retention, int today) {
    const HistoryDatabase database(file, HistoryDatabase::Access::change);
    drop_runs(database, runs_to_drop(database, retention, *parse_timestamp(night_started(today))));
    std::vector<std::string> names;
    for (const StoredRun& run : stored_runs(database)) names.push_back(run.name);
    return names;
  }
};

TEST_F(Prune, KeepsEachLabelsNewestRunAndOneInProgress) {
  gpus = 1;
  run_nights(6, [](const Lane& lane) { lane.result.label = lane.night == 1 ? "release" : "nightly"; });
  store(part_for(sound_result("a", 4), RunState::running));
  EXPECT_THAT(left_after({.age = std::chrono::days(3)}, 6),
              ElementsAre("night-01", "night-03", "night-04", "night-05", "night-06"));
  EXPECT_THAT(left_after({.runs_a_label = 1}, 6), ElementsAre("night-01", "night-04", "night-06"));
  EXPECT_THAT(left_after({.age = std::chrono::days(0)}, 100), ElementsAre("night-01", "night-06"));
}

TEST_F(Prune, GivesSpaceBackAndLeavesTheRestAsItWas) {
  run_nights(6, [](const Lane& lane) {
    lane.result.detail = std::string(300, 'x') + std::to_string(*lane.result.time_ms);
    lane.fail_if(lane.is("a") && lane.night == 6);
    lane.drop_if(lane.is("b") && lane.night > 2);
  });
  const auto before = stored();
  const auto size = fs::file_size(file);
  left_after({.runs_a_label = 2}, 6);
  EXPECT_LT(fs::file_size(file), size / 2);
  EXPECT_EQ(stored(), before);
  EXPECT_EQ(open().prepare("SELECT count(*) FROM cases").find(), 1);
  const LaneHistory& history = look();
  EXPECT_EQ(find_regressions(history, lane_streaks(history)).size(), 64);
}

TEST_F(Prune, DropsTheOutputsOfItsRuns) {
  for (const int night : {1, 2}) {
    Result failure = with_status(sound_result("a", night), Status::fail);
    failure.output = failure.run;
    store({failure});
  }
  left_after({.runs_a_label = 1}, 2);
  EXPECT_EQ(open().prepare("SELECT count(*) FROM result_outputs").find(), 1);
  EXPECT_EQ(Recorder(file).output_of(stored().at(0)), "night-02");
}

TEST_F(Prune, ARunBesideItWritesNothingAgainstRowsThatAreGone) {
  Recorder recorder(file);
  Result old = sound_result("retired", 1);
  old.detail = "only here";
  recorder.write(std::vector{old, sound_result("a", 2)});
  left_after({.runs_a_label = 1}, 2);
  Result again = sound_result("retired", 2);
  again.detail = old.detail;
  recorder.write(std::vector{again});
  EXPECT_THAT(stored(), testing::Contains(again));
}

}  // namespace
}  // namespace warpcheck
