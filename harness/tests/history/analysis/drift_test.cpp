#include "history/analysis/drift.hpp"

#include "history/made_up_farm.hpp"

namespace warpcheck {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;

class Drifting : public MadeUpFarm {
 protected:
  std::vector<std::string> drifted() {
    std::vector<std::string> lines;
    for (const Drift& drift : find_drift(look())) {
      lines.push_back(fmt::format("{} {} {}>{} ulp {}>{}", drift.case_name, drift.factor, drift.from, drift.to,
                                  *drift.max_ulp_before, *drift.max_ulp_after));
    }
    return lines;
  }

  static void change_output_if(const Lane& lane, bool condition) {
    if (!condition) return;
    lane.result.output_hash = "beef";
    lane.result.max_ulp = 2;
  }
};

TEST_F(Drifting, NamesTheFactorAndTheErrorOnEitherSide) {
  cases = {"toolkit", "driver", "arch", "steady"};
  run_nights(4, [](const Lane& lane) {
    if (lane.night > 2) lane.result.driver = "580.65";
    change_output_if(lane, (lane.is("toolkit") && lane.result.toolkit == "12.10") ||
                               (lane.is("driver") && lane.night > 2) ||
                               (lane.is("arch") && lane.result.arch == "sm_90"));
  });
  EXPECT_THAT(drifted(),
              UnorderedElementsAre("toolkit toolkit 12.9.86>12.10.1 ulp 1>2", "driver driver 570.26>580.65 ulp 1>2",
                                   "arch arch compute_80>sm_90 ulp 1>2"));
}

TEST_F(Drifting, NoCaseIsLostOrRepeatedBetweenBatches) {
  cases.clear();
  for (int n = 0; n < 150; ++n) cases.push_back(fmt::format("case-{}", n));
  run_nights(1, [](const Lane& lane) { change_output_if(lane, lane.result.toolkit == "12.10"); });
  std::vector<std::string> names;
  for (const Drift& drift : find_drift(look())) names.emplace_back(drift.case_name);
  EXPECT_EQ(names, cases);
}

TEST_F(Drifting, AChangedCaseOrAFailureIsNotDrift) {
  run_nights(2, [](const Lane& lane) {
    change_output_if(lane, lane.night == 2);
    if (lane.night == 2) lane.result.driver = "580.65";
    if (lane.night == 2 && lane.is("a")) lane.result.case_hash = "edited";
    lane.fail_if(lane.night == 2 && lane.is("b"));
  });
  EXPECT_THAT(drifted(), ElementsAre());
}

TEST_F(Drifting, AModelThatNeverVariesAloneIsStillNamed) {
  archs = {"sm_90"};
  run_nights(1, [](const Lane& lane) {
    if (lane.gpu < 4) return;
    lane.result.device_name = "A100";
    lane.result.arch = "sm_80";
    change_output_if(lane, lane.is("a"));
  });
  EXPECT_THAT(drifted(), ElementsAre("a device_name A100>H100 ulp 2>1"));
}

TEST_F(Drifting, ChangesWithinALaneAreNamedWhateverCausedThem) {
  cases = {"unsteady", "flags", "both", "patch"};
  toolkits = {"12.4.131"};
  archs = {"sm_90"};
  run_nights(2, [](const Lane& lane) {
    if (lane.night == 1) return;
    change_output_if(lane, true);
    if (lane.is("flags")) lane.result.code_hash = "fast";
    if (lane.is("both")) lane.result.driver = "580.65";
    if (lane.is("both") || lane.is("patch")) lane.result.toolkit_version = "12.4.200";
  });
  EXPECT_THAT(drifted(), UnorderedElementsAre("unsteady run night-01>night-02 ulp 1>2",
                                              "flags code_hash 12.4.131sm_90>fast ulp 1>2",
                                              "both toolkit+driver 12.4.131+570.26>12.4.200+580.65 ulp 1>2",
                                              "patch toolkit 12.4.131>12.4.200 ulp 1>2"));
}

}  // namespace
}  // namespace warpcheck
