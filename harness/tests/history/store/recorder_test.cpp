#include "history/made_up.hpp"

namespace warpcheck {
namespace {

using testing::ElementsAre;

class Provisional : public MadeUpHistory {
 protected:
  static Result final_one(Status status, std::string host = "node1") {
    Result result = with_status(sound_result("suite::A.B"), status);
    result.host = std::move(host);
    return result;
  }
  static Result provisional(Status status) {
    Result result = final_one(status);
    result.is_provisional = true;
    return result;
  }

  Recorder recorder{file};
};

TEST_F(Provisional, IsStoredAtOnceAndGivesWayToAnyLaterStatus) {
  for (const Status first : all_statuses) {
    for (const Status last : all_statuses) {
      recorder.write({provisional(first)});
      EXPECT_THAT(stored(), ElementsAre(final_one(first)));
      EXPECT_THAT(recorder.write({final_one(last)}), ElementsAre(final_one(last)));
      EXPECT_THAT(stored(), ElementsAre(final_one(last)));
      EXPECT_EQ(find_run(open(), "latest").counts.text(), fmt::format("1 {}", name_of(last)));
      recorder.remove(stored());
    }
  }
}

TEST_F(Provisional, GivesWayWithinABatchAndTakesItsOutputWithIt) {
  Result failed = provisional(Status::fail);
  failed.output = "first try";
  recorder.write({provisional(Status::pass), failed, final_one(Status::flaky)});
  EXPECT_THAT(stored(), ElementsAre(final_one(Status::flaky)));
  EXPECT_EQ(recorder.output_of(failed), "");
  // The lane is now settled, so the worse result stays.
  EXPECT_THAT(recorder.write({final_one(Status::pass)}), ElementsAre(final_one(Status::flaky)));
}

TEST_F(Provisional, LeavesTheOutcomeAsIfOnlyTheFinalResultHadCome) {
  for (const char* host : {"node1", "node2"}) {
    for (const Status earlier : all_statuses) {
      for (const Status last : all_statuses) {
        recorder.write({final_one(earlier, host)});
        const std::vector returned = recorder.write({final_one(last)});
        const std::vector kept = stored();
        recorder.remove(kept);

        recorder.write({final_one(earlier, host)});
        const std::vector tries{provisional(Status::fail), provisional(Status::pass)};
        EXPECT_EQ(recorder.write(tries), tries);
        EXPECT_THAT(stored(), ElementsAre(final_one(earlier, host)));
        EXPECT_EQ(recorder.write({final_one(last)}), returned);
        EXPECT_EQ(stored(), kept);
        recorder.remove(kept);
      }
    }
  }
}

TEST_F(Provisional, AnotherHostsFailureThatCameMeanwhileStays) {
  recorder.write({provisional(Status::pass)});
  store({final_one(Status::fail, "node2")});
  recorder.write({provisional(Status::pass), final_one(Status::pass)});
  EXPECT_THAT(stored(), ElementsAre(final_one(Status::fail, "node2")));
}

}  // namespace
}  // namespace warpcheck
