#include <re2/re2.h>

#include "kit/sandbox.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

std::vector<std::string> matches_in(const fs::path& page, const RE2& pattern) {
  const std::string text = read_file(kit::source_folder() / page);
  re2::StringPiece rest(text);
  std::vector<std::string> matches;
  for (std::string match; RE2::FindAndConsume(&rest, pattern, &match);) matches.push_back(match);
  return matches;
}

}  // namespace

TEST(Manual, TheReadmesCaseIsRightOnTheCpu) {
  const kit::Sandbox sandbox;
  sandbox.add_case("widest", matches_in("README.md", "(?s)```yaml\n(.*?)```").at(0));
  EXPECT_EQ(sandbox.run().verdicts({"device"}).at("cpu"), "pass");
}

TEST(Manual, TheStrayReadFailsAsShown) {
  const kit::Sandbox sandbox;
  sandbox.add_case("greatest", matches_in("docs/checks.md", "(?s)```yaml\n(.*?)```").at(0));
  EXPECT_THAT(sandbox.warpcheck({"run"}).output,
              testing::HasSubstr(matches_in("docs/checks.md", "\n```\n(y: .*)").at(0)));
}

TEST(Manual, TheExamplesOfCommandsWork) {
  kit::Sandbox sandbox;
  fs::remove(sandbox / "warpcheck.yaml");
  const auto examples = matches_in("docs/running.md", "(?s)```sh\n(.*?)```");
  const std::string prelude = "warpcheck() { \"$0\" \"$@\"; }\n";
  sandbox.environment["WARPCHECK_TOOLKITS"] = sandbox / "no-toolkits";
  const kit::Outcome first =
      sandbox.execute({"sh", "-ec", prelude + examples.at(0), kit::build_folder() / "warpcheck"});
  EXPECT_EQ(first.exit_code, 0) << first;

  fs::remove_all(sandbox / "cases");
  sandbox.add_copy_case("copy");
  sandbox.use_fake_gpus("8.0 9.0");
  const kit::Outcome bundled =
      sandbox.execute({"sh", "-ec", prelude + examples.at(1), kit::build_folder() / "warpcheck"});
  EXPECT_EQ(bundled.exit_code, 0) << bundled;
}

TEST(Manual, EachLinkLeadsSomewhere) {
  std::vector<fs::path> pages{"README.md", "CHANGELOG.md"};
  for (const auto& entry : fs::directory_iterator(kit::source_folder() / "docs")) {
    if (entry.path().extension() == ".md") pages.push_back(entry.path());
  }
  for (const fs::path& page : pages) {
    for (const std::string& link : matches_in(page, R"(\]\(([\w./-]*(?:#[\w-]+)?)\))")) {
      const std::vector<std::string> parts = split(link, '#');
      const fs::path target = parts[0].empty() ? page : page.parent_path() / parts[0];
      ASSERT_TRUE(fs::exists(kit::source_folder() / target)) << page << " links " << link;
      if (parts.size() == 1) continue;
      const RE2 heading(R"((?im)^(#+ \W*)" + replace_all(parts[1], "-", R"(\W+)") + R"(\W*)$)");
      EXPECT_FALSE(matches_in(target, heading).empty()) << page << " links " << link;
    }
  }
}

}  // namespace warpcheck
