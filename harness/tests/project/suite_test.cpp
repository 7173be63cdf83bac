// The shipped suite, as far as it can be checked with no GPU.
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
}  // namespace warpcheck
