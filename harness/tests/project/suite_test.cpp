// The shipped suite, as far as it can be checked with no GPU.
#include <set>

#include "kit/sandbox.hpp"

namespace warpcheck {
namespace {

TEST(Suite, HasNoMistakes) {
  const kit::Sandbox box;
  EXPECT_EQ(box.warpcheck({"check", kit::source_folder() / "cases"}).exit_code, 0);
}

TEST(Suite, AnExternConstantInPtxIsNotASecondVariable) {
  const kit::Sandbox box;
  const std::string file = kit::source_folder() / "cases/constant-memory/extern-with-rdc.yaml";
  const auto outcome = box.warpcheck({"build", file, "--arch", "compute_80", "--json"});
  EXPECT_THAT(outcome.verdicts(), testing::ElementsAre(testing::Pair("constant-memory/extern-with-rdc", "built")));
}

}  // namespace
// These are the folders whose cases depend on the target or the GPU. A fake GPU computes nothing and links no PTX, so
// the test forgives wrong outputs, and holds everything else: what is built, skipped, loaded and launched.
TEST(Suite, TheShippedTargetsGiveNoFalseFailureOnAMixedPool) {
  kit::Sandbox box;
  box.use_fake_gpus("8.0 8.0 8.6 9.0", "580.178.04");
  box.environment["WARPCHECK_HOST"] = "gpu-node-2";
  const auto outcome = box.run({"compatibility", "resources", "hardware", "warp", "--config",
                                kit::source_folder() / "configs/nightly.yaml", "--db=history.db", "--run-id=night",
                                "--toolkit", kit::toolkit_folder()});
  EXPECT_EQ(outcome.exit_code, 1) << "the run is complete\n" << outcome.errors;
  std::set<std::string> capabilities;
  for (const auto& row : outcome.rows()) {
    if (row["cc"].is_string()) capabilities.insert(row["cc"]);
    if (row["status"] != "fail" || row["case_name"] == "compatibility/dynamic-parallelism") continue;
    EXPECT_THAT(row["cause"].get<std::string>(),
                testing::AnyOf("mismatch", "unwritten", "stdout", "exit_code", "no_error"))
        << row;
  }
  EXPECT_EQ(capabilities, (std::set<std::string>{"8.0", "8.6", "9.0"}));
}

}  // namespace warpcheck
