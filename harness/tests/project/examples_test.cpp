// Runs what the manual shows and what `init` writes.
#include "kit/sandbox.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

using testing::Pair;

std::vector<std::string> yaml_blocks_of(const std::string& page) {
  const std::string text = read_file(kit::source_folder() / "docs" / page);
  const std::string opening = "```yaml\n";
  std::vector<std::string> blocks;
  for (std::size_t at = 0; (at = text.find(opening, at)) != std::string::npos;) {
    at += opening.size();
    blocks.push_back(text.substr(at, text.find("```", at) - at));
  }
  return blocks;
}

TEST(Manual, ItsCasesBuildAndPass) {
  const kit::Sandbox box;
  for (const std::string& block : yaml_blocks_of("cases.md")) {
    box.add_case((contains(block, "\nlaunch:") ? "kernel/" : "other/") + digest_of(block).short_hex(), block);
  }
  const kit::Outcome built = box.warpcheck({"build", "other", "--json"});
  EXPECT_THAT(built.verdicts(), testing::UnorderedElementsAre(Pair(testing::_, "built"), Pair(testing::_, "pass")))
      << built;
  const kit::Outcome ran = box.run({"kernel"});
  EXPECT_EQ(ran.exit_code, 0) << ran;
  EXPECT_EQ(std::ranges::count(ran.rows(), "pass", kit::verdict_of), 7) << ran;
}

TEST(Manual, ItsConfigsHaveNoMistakes) {
  const kit::Sandbox box;
  box.add_case("compiler/max3-negated", "source: k\n");
  const std::vector<std::string> blocks = yaml_blocks_of("running.md");
  EXPECT_FALSE(blocks.empty());
  for (const std::string& block : blocks) {
    box.write("warpcheck.yaml", block);
    const kit::Outcome outcome = box.warpcheck({"check"});
    EXPECT_EQ(outcome.exit_code, 0) << block << outcome;
  }
}

TEST(Init, ItsFirstCasePassesUntilTheKernelIsBroken) {
  const kit::Sandbox box;
  fs::remove(box / "warpcheck.yaml");
  ASSERT_EQ(box.warpcheck({"init"}).exit_code, 0);
  const kit::Words flags{"--toolkit", kit::toolkit_folder(), "saxpy[n=1000]"};
  const kit::Outcome sound = box.run(flags);
  EXPECT_EQ(sound.exit_code, 0) << sound;
  box.add_case("saxpy", replace_all(read_file(box / "cases/saxpy.yaml"), "i < n", "i < n - 1"));
  EXPECT_EQ(box.run(flags).exit_code, 1);
}

}  // namespace
}  // namespace warpcheck
