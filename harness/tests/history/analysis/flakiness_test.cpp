#include "history/analysis/flakiness.hpp"

#include "history/made_up_farm.hpp"

namespace warpcheck {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using Flakes = MadeUpFarm;

TEST_F(Flakes, RatesAreByCaseAndByGpu) {
  run_nights(4, [](const Lane& lane) {
    lane.fail_if(lane.is("a") && lane.gpu == 3 && lane.night % 2 == 1, Status::flaky);
    lane.fail_if(lane.night == 4 && lane.gpu == 0, Status::skip);
  });
  const Flakiness all = measure_flakiness(look(), 4);
  EXPECT_THAT(all.by_case, ElementsAre(FieldsAre("a", 248, 16, 0)));
  EXPECT_THAT(all.by_device, ElementsAre(FieldsAre("GPU-3", 64, 16, 0)));
  EXPECT_EQ(all.by_device.at(0).rate(), 0.25);
  EXPECT_THAT(measure_flakiness(look(), 1).by_case, ElementsAre());
}

TEST_F(Flakes, ALaneThatKeepsFlippingWithNothingChangedIsUnsteady) {
  cases = {"flips", "once", "edited"};
  gpus = 1;
  run_nights(5, [](const Lane& lane) {
    lane.fail_if(lane.night == 2 || (lane.night == 4 && !lane.is("once")));
    if (lane.is("edited")) lane.result.case_hash = std::to_string(lane.night);
  });
  EXPECT_THAT(measure_flakiness(look(), 5).by_case, ElementsAre(FieldsAre("flips", 40, 0, 16)));
}

TEST_F(Flakes, APassOnTheFrameworksOwnRetryCounts) {
  cases = {"suite::retried", "suite::confirmed", "suite::steady"};
  gpus = 1;
  run_nights(4, [](const Lane& lane) {
    if (lane.night == 2 && !lane.is("suite::steady")) lane.result.attempts = 2;
    lane.fail_if(lane.is("suite::confirmed"));
  });
  EXPECT_THAT(measure_flakiness(look(), 4).by_case, ElementsAre(FieldsAre("suite::retried", 32, 8, 0)));
}

}  // namespace
}  // namespace warpcheck
