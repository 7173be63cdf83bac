#include "kit/sandbox.hpp"

namespace warpcheck {
namespace {

using testing::HasSubstr;

TEST(Check, ReportsEveryFileAndExitsWithTwo) {
  const kit::Sandbox box;
  box.add_case("good", "source: k\nparams: {n: [1, 2]}\n");
  EXPECT_EQ(box.warpcheck({"check"}).output, "No mistakes in 1 case (2 instances).\n");
  box.add_case("a", "source: k\ntimout: 3\n");
  box.add_case("b", "source: k\nsource: k\n");
  const kit::Outcome outcome = box.warpcheck({"check", "--json"});
  EXPECT_EQ(outcome.exit_code, 2);
  EXPECT_EQ(outcome.output, "");
  EXPECT_EQ(outcome.errors,
            "cases/a.yaml:2:1: unknown key 'timout'; did you mean 'timeout'?\n"
            "cases/b.yaml:2:1: duplicate key 'source'; the first is on line 1\n");
}

TEST(List, PrintsTheChosenInstances) {
  const kit::Sandbox box;
  box.add_case("a", "source: k\nparams: {n: [1, 2]}\ntags: size-$n\n");
  box.add_case("b", "source: k\nprogram: {}\n");
  EXPECT_EQ(box.warpcheck({"list"}).output, "a[n=1]\na[n=2]\nb\n");
  EXPECT_EQ(box.warpcheck({"list", "--tag", "size-2"}).output, "a[n=2]\n");
  EXPECT_EQ(box.warpcheck({"list", "b", "--json"}).result("b").at("kind"), "program");
}

TEST(Init, OverwritesNothing) {
  const kit::Sandbox box;
  box.add_case("saxpy", "source: mine\n");
  const std::string config = read_file(box / "warpcheck.yaml");
  EXPECT_THAT(box.warpcheck({"init"}).output, HasSubstr("Kept  cases/saxpy.yaml"));
  EXPECT_EQ(read_file(box / "cases/saxpy.yaml"), "source: mine\n");
  EXPECT_EQ(read_file(box / "warpcheck.yaml"), config);
}

class Drafting : public testing::Test {
 protected:
  Drafting() {
    box.write("my src/kernels.cu", read_file(kit::source_folder() / "harness/tests/fixtures/input/kernels.cu"));
    box.write("include/settings.h", "#define BIAS 1\n");
  }

  std::string draft(const std::string& name) const { return read_file(box / "cases/kernels" / (name + ".yaml")); }

  kit::Sandbox box;
};

TEST_F(Drafting, FollowsEachSignature) {
  const kit::Outcome outcome = box.warpcheck({"init", "my src/kernels.cu", "--", "-Iinclude"});
  ASSERT_EQ(outcome.exit_code, 0) << outcome;
  EXPECT_THAT(outcome.text(), HasSubstr("For a template that the file does not instantiate"));
  EXPECT_EQ(box.warpcheck({"check"}).text(), "No mistakes in 7 cases (7 instances).\n");
  EXPECT_THAT(draft("saxpy"), HasSubstr("flags: [-I../../include]\nbuffers:\n  x: {type: float, count: 1000"));
  EXPECT_THAT(draft("saxpy"), HasSubstr("    - 1000  # n\n    - 1.5  # a\n    - x\n    - y\n"));
  EXPECT_THAT(draft("saxpy"), testing::EndsWith("expect:\n  y: {rel: 1e-5, abs: 1e-6}\n"));
  EXPECT_THAT(draft("image-transpose"), HasSubstr("threads: [32, 32]\n  block: [4, 4]"));
  EXPECT_THAT(draft("plot"), HasSubstr("threads: 1024"));
  EXPECT_THAT(draft("shift"), HasSubstr("points: {type: float, count: 4000"));
  EXPECT_THAT(draft("shift"), HasSubstr("{float: [1.5, 1.5]}  # by\n    - {unsigned: 1000}  # n"));
}

TEST_F(Drafting, InstantiatesANamedTemplate) {
  box.configure("flags: -Iinclude");
  EXPECT_EQ(box.warpcheck({"init", "my src/kernels.cu", "--kernel", "scale<double>"}).exit_code, 0);
  EXPECT_THAT(draft("scale-double-2"), HasSubstr("values: {type: double"));
}

TEST_F(Drafting, SaysWhyItCannot) {
  const kit::Outcome outcome = box.warpcheck({"init", "my src/kernels.cu"});
  EXPECT_EQ(outcome.exit_code, 2);
  EXPECT_THAT(outcome.errors, HasSubstr("settings.h"));
  EXPECT_THAT(box.warpcheck({"init", "my src/kernels.cu", "--kernel", "saxby", "--", "-Iinclude"}).errors,
              HasSubstr("did you mean 'saxpy'?"));
  EXPECT_FALSE(fs::exists(box / "cases/kernels"));
}

}  // namespace
}  // namespace warpcheck
