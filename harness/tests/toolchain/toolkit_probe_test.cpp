#include <fmt/format.h>
#include <gmock/gmock.h>

#include "kit/sandbox.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

// The nvcc on PATH may be a script that starts the real one.
fs::path real_toolkit_folder() {
  const std::string steps = run_command({{kit::toolkit_folder() / "bin/nvcc", "--dryrun", "-cubin", "any.cu"}}).output;
  const std::string_view mark = "_HERE_=";
  return fs::canonical(first_line(std::string_view(steps).substr(steps.find(mark) + mark.size()))).parent_path();
}

TEST(Toolkits, OneThatLacksAStageDoesNotBorrowItFromPath) {
  kit::Sandbox sandbox;
  const fs::path whole = real_toolkit_folder();
  // Only files are linked, because conda's nvcc looks for its stages through "..", which would leave a linked folder.
  ASSERT_TRUE(run_command({{"cp", "--archive", "--symbolic-link", whole, sandbox / "partial"}}).success());
  fs::remove(sandbox / "partial/bin/nvlink");
  fs::remove(sandbox / "partial/bin/nvcc");
  fs::copy_file(whole / "bin/nvcc", sandbox / "partial/bin/nvcc");
  sandbox.environment["PATH"] = fmt::format("{}/bin:/usr/bin:/bin", whole.native());
  sandbox.configure("toolkits: [./partial]\narchs: [sm_90]");
  sandbox.add_case("plain", "source: '__global__ void k() {}'");
  sandbox.add_case("linked", "source: '__global__ void k() {}'\nflags: [-rdc=true]");

  const kit::Outcome outcome = sandbox.warpcheck({"build", "--json", "--verbose"});
  EXPECT_EQ(outcome.verdicts(), (kit::Verdicts{{"plain", "pass"}, {"linked", "error/host"}})) << outcome;
  EXPECT_THAT(outcome.output, testing::HasSubstr("nvlink: not found in this toolkit"));
}

}  // namespace
}  // namespace warpcheck
