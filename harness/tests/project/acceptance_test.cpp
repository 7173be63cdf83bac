#include "kit/acceptance.hpp"

namespace warpcheck {

TEST(Acceptance, HoldsForBuildsAndOnTheCpu) {
  const kit::Sandbox sandbox;
  const kit::Outcome run = sandbox.run({kit::acceptance_cases(), "--arch", "sm_90", "--device", "cpu"});
  EXPECT_EQ(run.exit_code, 1) << run.errors;
  kit::expect_accepted(run.rows(), "build");
  kit::expect_accepted(run.rows(), "cpu");
}

}  // namespace warpcheck
