#include "kit/sandbox.hpp"

namespace warpcheck::kit {
namespace {

TEST(Isolation, FaultsAndHangsAmongAThousandGoodCasesHarmNoOther) {
  SKIP_WITHOUT_GPU();
  Sandbox box;
  box.use_real_gpus();
  Verdicts expected;
  // Cases run in order of name, which spreads the bad ones among the good.
  for (int i = 0; i < 1000; ++i) {
    const std::string name = std::to_string(1000 + i);
    box.add_copy_case(name);
    expected[name] = "pass";
    if (i % 50 == 10) {
      box.add_copy_case(name + "-fault", "fault");
      expected[name + "-fault"] = "fail/cuda_error";
    }
    if (i % 400 == 100) {
      box.add_copy_case(name + "-hang", "hang", "timeout: 0.5");
      expected[name + "-hang"] = "fail/timeout";
    }
  }
  ASSERT_EQ(expected.size(), 1023U);

  const auto outcome = box.run({"--device", "0"});
  EXPECT_EQ(outcome.verdicts(), expected) << outcome.errors;
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_TRUE(eventually([&] { return box.processes().empty(); }));
}

}  // namespace
}  // namespace warpcheck::kit
