#include "spec/scratch.hpp"

namespace warpcheck {
namespace {

class Choosing : public Scratch {
 protected:
  Choosing() {
    write("cases/math/unary.yaml", "source: k\ntags: [fp, slow]\nparams: {fn: [sin, exp]}");
    write("cases/math/unary-fast.yml", "source: k\ntags: fp");
    write("cases/größe 1/a b.v2.yaml", "source: k");
    for (const char* other : {"warpcheck.yaml", "notes.txt", "._unary.yaml", ".git/x.yaml"})
      write(fs::path("cases") / other, "{");
  }

  static Names chosen(const Names& wanted, const Selection& selection = {}) {
    return names_of(load_cases(load_config({}), wanted, selection));
  }
};

TEST_F(Choosing, AllCasesComeInOrderOfName) {
  EXPECT_THAT(chosen({}), ElementsAre("größe 1/a b.v2", "math/unary[fn=sin]", "math/unary[fn=exp]", "math/unary-fast"));
}

TEST_F(Choosing, ByPathNameOrGlob) {
  for (const char* both :
       {"math/unary", "cases/math/unary.yaml", "./cases//math/../math/unary.yaml", "*/unary", "math/unary[*"}) {
    EXPECT_THAT(chosen({both}), ElementsAre("math/unary[fn=sin]", "math/unary[fn=exp]")) << both;
  }
  for (const char* one : {"math/unary[fn=exp]", "*exp*", "cases/math/unary.yaml[fn=exp]"}) {
    EXPECT_THAT(chosen({one}), ElementsAre("math/unary[fn=exp]")) << one;
  }
  for (const char* folder : {"math", "math/", "math/*", "cases/math/"})
    EXPECT_EQ(chosen({folder}).size(), 3U) << folder;
  EXPECT_EQ(chosen({"math/unary", "cases/math", "math/unary[fn=sin]"}).size(), 3U);
}

TEST_F(Choosing, ByTag) {
  EXPECT_THAT(chosen({}, {.tags = {"fp"}, .excluded_tags = {"slow"}}), ElementsAre("math/unary-fast"));
}

TEST_F(Choosing, NamingOneCaseReadsNoOther) {
  write("cases/math/broken.yaml", "{");
  EXPECT_THAT(chosen({"math/unary-fast"}), ElementsAre("math/unary-fast"));
  EXPECT_THAT(refusal([] { chosen({"math"}); }), StartsWith("cases/math/broken.yaml:"));
}

TEST_F(Choosing, ANameThatChoosesNothingIsAMistake) {
  EXPECT_THAT(refusal([] { chosen({"math", "math/unray"}); }), HasSubstr("did you mean 'math/unary'?"));
  EXPECT_THAT(refusal([] { chosen({"math/unary[fn=sinf]"}); }), HasSubstr("did you mean 'math/unary[fn=sin]'?"));
  for (const char* wanted : {"mat", "", "*.cu"})
    EXPECT_THAT(refusal([&] { chosen({wanted}); }), HasSubstr("there is no case"));
  fs::remove_all("cases");
  EXPECT_THAT(refusal([] { chosen({}); }), HasSubstr("no cases in cases"));
}

TEST_F(Choosing, ANameIsThePathBelowTheCasesFolderOrElseTheStem) {
  write("tests/gpu/cases/a.yaml", "source: k");
  write("elsewhere/b.yaml", "source: k");
  EXPECT_THAT(chosen({"tests", "elsewhere"}), ElementsAre("a", "b"));
  write("warpcheck.yaml", "cases: tests");
  EXPECT_THAT(chosen({}), ElementsAre("gpu/cases/a"));
  fs::create_directory_symlink("tests", "link");
  EXPECT_THAT(chosen({"link", "tests"}), ElementsAre("gpu/cases/a"));
}

TEST_F(Choosing, AConfigOrASourceFileIsNotTakenForACase) {
  write("warpcheck.yaml", "archs: sm_90");
  EXPECT_THAT(chosen({"warpcheck.yaml", "math/unary-fast"}), ElementsAre("math/unary-fast"));
  EXPECT_THAT(refusal([] { chosen({"cases/warpcheck.yaml"}); }), HasSubstr("not valid YAML"));
  write("k.cu", "");
  EXPECT_THAT(refusal([] { chosen({"k.cu"}); }), HasSubstr("warpcheck init k.cu"));
}

TEST_F(Choosing, TwoCasesMayNotShareAName) {
  write("cases/math/unary-fast.yaml", "source: k");
  EXPECT_THAT(refusal([] { chosen({}); }), HasSubstr("the name 'math/unary-fast' is also that of"));
}

TEST_F(Choosing, LinksAreFollowedButNotInCircles) {
  write("outside/x.yaml", "source: k");
  fs::create_directory_symlink("../outside", "cases/linked");
  fs::create_directory_symlink("..", "cases/math/up");
  EXPECT_THAT(chosen({}), testing::AllOf(testing::SizeIs(5), testing::Contains("linked/x")));
  fs::create_symlink("gone.yaml", "cases/dangling.yaml");
  EXPECT_THAT(refusal([] { chosen({}); }), HasSubstr("cases/dangling.yaml is a link to gone.yaml"));
}

using ReadConfig = Scratch;

TEST_F(ReadConfig, NoFileOrAnEmptyOneGivesTheDefaults) {
  for (const bool present : {false, true}) {
    if (present) write("warpcheck.yml", "# nothing\n");
    const Config config = load_config({});
    EXPECT_EQ(config.file.empty(), !present);
    EXPECT_THAT(config.cases, ElementsAre(fs::absolute("cases")));
    EXPECT_EQ(config.database, fs::absolute("warpcheck.db"));
    EXPECT_TRUE(config.toolkits.empty());
  }
  EXPECT_THAT(refusal([] { load_config("absent.yaml"); }), HasSubstr("cannot read absent.yaml"));
}

TEST_F(ReadConfig, PathsAreRelativeToTheFile) {
  write("ci/night.yaml", R"(
cases: ../suite/
toolkits: [12.10, /opt/cuda, {name: old, path: kits/12, host_compiler: bin/g++, flags: [-Iinclude]}]
archs: sm_90
devices: [0, "*H100*"]
database: night.db
pool: {node1: 8}
build_timeout: 30
slurm: {partition: gpu, nodes: node1, folder: shared, options: [--mem=1G], pending_timeout: 60}
)");
  const Config config = load_config("ci/night.yaml");
  EXPECT_THAT(config.cases, ElementsAre(fs::absolute("suite")));
  EXPECT_EQ(config.toolkits.at(0).version, "12.10");
  EXPECT_EQ(config.toolkits.at(1).path, "/opt/cuda");
  EXPECT_EQ(config.toolkits.at(2).name, "old");
  EXPECT_EQ(config.toolkits.at(2).host_compiler, fs::absolute("ci/bin/g++"));
  EXPECT_THAT(config.toolkits.at(2).flags, ElementsAre("-I" + fs::absolute("ci/include").string()));
  EXPECT_EQ(config.archs.at(0).text(), "sm_90");
  EXPECT_THAT(config.devices, ElementsAre("0", "*H100*"));
  EXPECT_EQ(config.database, fs::absolute("ci/night.db"));
  EXPECT_EQ(config.pool.at("node1"), 8);
  EXPECT_EQ(config.build_timeout, 30);
  EXPECT_EQ(config.slurm->folder, fs::absolute("ci/shared"));
  EXPECT_EQ(config.slurm->pending_timeout, 60);
}

TEST_F(ReadConfig, ItsDefaultsReachTheCases) {
  write("warpcheck.yaml", R"(
flags: [-Iinclude, -include, cstdint]
timeout: 5
incompatible: fail
known: [{case: "c[n=2]", why: one}, {case: other/*, why: none}, {params: {m: 1}, why: unmet}]
)");
  const std::vector<Case> read = instances_of("source: k\nflags: -G\nparams: {n: [1, 2]}");
  EXPECT_THAT(read[0].sources.flags, ElementsAre("-I../include", "-include", "cstdint", "-G"));
  EXPECT_EQ(read[0].timeout, 5);
  EXPECT_EQ(read[0].incompatible, Incompatible::fail);
  ASSERT_EQ(read[0].known.size(), 1U);
  EXPECT_FALSE(read[0].known[0].when.params_hold);
  EXPECT_EQ(read[1].known.at(0).why, "one");
  EXPECT_EQ(case_of("source: k\ntimeout: 9").timeout, 9);
}

TEST_F(ReadConfig, AllMistakesAreReportedAtOnce) {
  write("warpcheck.yaml", "toolkit: 12.4\ntoolkits: 12.4, 12.9\narchs: []\npool: {a: 0}\nflags: -arch=sm_90\n");
  EXPECT_THAT(
      split(refusal([] { load_config({}); }), '\n'),
      ElementsAre("warpcheck.yaml:1:1: unknown key 'toolkit'; did you mean 'toolkits'?",
                  HasSubstr(":2:11: write several"), HasSubstr(":3:8: "), HasSubstr(":4:11: "), HasSubstr(":5:8: ")));
}

}  // namespace
}  // namespace warpcheck
