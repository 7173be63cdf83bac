#include <fmt/format.h>
#include <gmock/gmock.h>

#include "kit/sandbox.hpp"

namespace warpcheck::kit {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// A project whose one test passes until its sixth commit, with a night at the first and one at the eighth.
class Commits : public testing::Test {
 protected:
  Commits() {
    box.add_case("check", "program: {command: 'grep -q right answer'}");
    box.use_fake_gpus("9.0");
    box.write(".gitignore", "*\n!answer\n");
    git("init -q -b main");
    for (int n = 1; n <= 8; ++n) {
      commit(n < 6 ? "right" : "wrong", fmt::format("c{}", n));
      if (n != 1 && n != 8) continue;
      EXPECT_EQ(box.run({"--label", "nightly"}).exit_code, n == 1 ? 0 : 1);
    }
  }

  std::string git(const std::string& words) const {
    const Outcome git = box.execute({"sh", "-c", "git -c user.name=a -c user.email=a " + words});
    EXPECT_EQ(git.exit_code, 0) << git;
    return git.output.substr(0, 10);
  }

  void commit(const std::string& answer, const std::string& name) const {
    box.write("answer", answer + name);
    git(fmt::format("add -A && git -c user.name=a -c user.email=a commit -qm 'Subject {0}' && git tag {0}", name));
  }

  Sandbox box;
};

TEST_F(Commits, BlameAndRegressionsListThoseBetweenTheNights) {
  for (const char* command : {"blame", "regressions"}) {
    EXPECT_THAT(box.warpcheck({command}).output, AllOf(HasSubstr(git("rev-parse c1")), HasSubstr("Subject c8"),
                                                       HasSubstr("Subject c2"), Not(HasSubstr("Subject c1"))));
  }
  EXPECT_THAT(box.warpcheck({"blame"}).output, HasSubstr("warpcheck bisect check"));
  const auto change = box.warpcheck({"regressions", "--json"}).rows().at(0)["changes"].at(0);
  EXPECT_THAT(change["to"].get<std::string>(), testing::StartsWith(git("rev-parse c8")));
}

TEST_F(Commits, ABundleKnowsItsBranch) {
  box.add_copy_case("copy");
  EXPECT_EQ(box.warpcheck({"build", "copy", "--bundle", "bundle", "--arch", "sm_90"}).exit_code, 0);
  fs::remove_all(box / ".git");
  EXPECT_EQ(box.run({"--bundle", "bundle"}).exit_code, 0);
  const auto part = box.warpcheck({"export", "--run", "latest"}).rows().back();
  EXPECT_EQ(part["branches"], Words{"main"});
  EXPECT_GT(part["commit_time"], 0);
}

TEST_F(Commits, OnlyALaterOneOfTheMainBranchMends) {
  const auto run_and_list = [&](int exit_code) {
    EXPECT_EQ(box.run().exit_code, exit_code);
    return box.warpcheck({"regressions", "--json"}).rows().size();
  };
  for (const auto& [name, exit_code] : {std::pair{"c4", 0}, {"c6", 1}, {"c5", 0}, {"c7", 1}, {"c3", 0}}) {
    git(fmt::format("checkout -q {}", name));
    EXPECT_EQ(run_and_list(exit_code), 1) << name;
  }
  EXPECT_THAT(box.warpcheck({"flaky", "--json"}).rows(), testing::IsEmpty());
  git("checkout -q main");
  box.write("answer", "right");
  EXPECT_EQ(run_and_list(0), 1);
  git("checkout -q --detach");
  commit("right", "c9");
  EXPECT_EQ(box.run({"--label", "pr"}).exit_code, 0);
  git("checkout -q -b fix");
  EXPECT_EQ(run_and_list(0), 1);
  commit("wrong", "c10");
  EXPECT_EQ(run_and_list(1), 1);
  EXPECT_THAT(box.warpcheck({"blame"}).output, HasSubstr("first bad " + git("rev-parse c8")));
  commit("right", "c11");
  git("checkout -q -B main fix");
  EXPECT_EQ(run_and_list(0), 0);
}

}  // namespace
}  // namespace warpcheck::kit
