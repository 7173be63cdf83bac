#include <fmt/format.h>

#include "kit/sandbox.hpp"

namespace warpcheck::kit {
namespace {

// Only a GPU can check the reference of the tensor kernels.
TEST(GpuHunt, FindsNothingInUnoptimisedTensorKernels) {
  SKIP_WITHOUT_GPU();
  Sandbox sandbox;
  sandbox.use_real_gpus();
  const auto is_too_old = [](const auto& row) { return row.value("cc", "").starts_with("7."); };
  if (std::ranges::any_of(sandbox.warpcheck({"doctor", "--json", "--device", "0"}).rows(), is_too_old))
    GTEST_SKIP() << "tensor kernels need sm_80 or later";
  sandbox.configure(
      fmt::format("toolkits: [{{path: {}, flags: [-Xptxas, -O0]}}]", nlohmann::json(toolkit_folder()).dump()));
  const Outcome outcome =
      sandbox.warpcheck({"hunt", "--only", "tensor", "--device", "0", "--seed", "1", "--kernels", "400"});
  EXPECT_EQ(outcome.exit_code, 0) << outcome;
  EXPECT_THAT(outcome.output, testing::HasSubstr("400 kernels"));
}

}  // namespace
}  // namespace warpcheck::kit
