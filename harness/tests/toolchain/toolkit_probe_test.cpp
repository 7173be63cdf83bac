#include <fmt/format.h>
#include <gmock/gmock.h>

#include "kit/sandbox.hpp"
#include "support/system.hpp"

namespace warpcheck {
namespace {

TEST(Toolkits, OneThatLacksAStageDoesNotBorrowItFromPath) {
  kit::Sandbox sandbox;
  const fs::path whole = kit::toolkit_folder();
  make_folders(sandbox / "partial/bin");
  for (const auto& entry : fs::directory_iterator(whole)) {
    if (entry.path().filename() != "bin") fs::create_symlink(entry, sandbox / "partial" / entry.path().filename());
  }
  for (const auto& entry : fs::directory_iterator(whole / "bin")) {
    const fs::path name = entry.path().filename();
    if (name != "nvcc" && name != "nvlink") fs::create_symlink(entry, sandbox / "partial/bin" / name);
  }
  fs::copy_file(whole / "bin/nvcc", sandbox / "partial/bin/nvcc");
  sandbox.environment["PATH"] = fmt::format("{}/bin:{}", whole.native(), environment_variable("PATH").value_or(""));
  sandbox.configure("toolkits: [./partial]\narchs: [sm_90]");
  sandbox.add_case("plain", "source: '__global__ void k() {}'");
  sandbox.add_case("linked", "source: '__global__ void k() {}'\nflags: [-rdc=true]");

  const kit::Outcome outcome = sandbox.warpcheck({"build", "--json"});
  EXPECT_EQ(outcome.verdicts(), (kit::Verdicts{{"plain", "pass"}, {"linked", "error/host"}})) << outcome;
  EXPECT_THAT(outcome.output, testing::HasSubstr("nvlink: not found in this toolkit"));
}

}  // namespace
}  // namespace warpcheck
