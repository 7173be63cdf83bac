#include <pugixml.hpp>

#include <set>

#include "cli/planted.hpp"

namespace warpcheck::kit {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class GateCommand : public Planted {
 protected:
  int exit_code(Words words) const {
    words.insert(words.begin(), "gate");
    return box.warpcheck(words).exit_code;
  }

  pugi::xml_node junit(const std::string& run) {
    exit_code({run, "--junit", "out/junit.xml"});
    EXPECT_TRUE(document_.load_file((box / "out/junit.xml").c_str()));
    return document_.child("testsuites");
  }

 private:
  pugi::xml_document document_;
};

TEST_F(GateCommand, ExitsByWhatIsNewAndWhatIsMissing) {
  EXPECT_EQ(exit_code({"night-6"}), 1);
  EXPECT_EQ(exit_code({"night-6", "--fail-on", "new"}), 0);
  EXPECT_EQ(exit_code({"night-1", "--fail-on", "new"}), 1);
  EXPECT_EQ(exit_code({"--fail-on", "new", "--label", "nightly"}), 1);
  EXPECT_EQ(exit_code({"night-6", "--fail-on", "new", "--baseline", "night-6"}), 2);
  EXPECT_EQ(exit_code({"--fail-on", "old"}), 2);
  EXPECT_EQ(exit_code({"--junit", "warpcheck.db"}), 2);
  box.configure("pool: {node1: 2, node2: 2}");
  EXPECT_EQ(exit_code({"night-6", "--fail-on", "new"}), 0);
  box.configure("pool: {node1: 2, node2: 3}");
  EXPECT_EQ(exit_code({"night-6", "--fail-on", "new"}), 3);
  EXPECT_EQ(box.warpcheck({"gate", "--json"}).rows().at(0)["exit_code"], 3);
}

TEST_F(GateCommand, JunitHasOneDistinctTestForEachLane) {
  const pugi::xml_node root = junit("latest");
  std::set<std::string> names;
  for (const pugi::xpath_node& found : root.select_nodes("testsuite/testcase")) {
    const pugi::xml_node test = found.node();
    names.insert(test.attribute("name").value());
    EXPECT_THAT(test.attribute("classname").value(), Not(HasSubstr(".")));
    EXPECT_GT(test.attribute("time").as_double(), 0);
  }
  EXPECT_EQ(names.size(), 40);
  EXPECT_TRUE(names.contains(awkward_name + " [12.9 sm_80 GPU-0]"));
  EXPECT_EQ(root.attribute("tests").as_int(), 40);
  EXPECT_EQ(root.attribute("failures").as_int(), 12);
  EXPECT_EQ(root.select_nodes("//failure").size(), 12);
  const pugi::xml_node failure = root.select_node("//failure").node();
  EXPECT_THAT(failure.attribute("message").value(), HasSubstr("fail/mismatch: error: ]]> <b>bold</b>"));
  EXPECT_THAT(failure.text().get(), AllOf(HasSubstr("second line"), HasSubstr("warpcheck run ")));
  // The parser here forgives characters that XML forbids; others do not.
  EXPECT_THAT(read_file(box / "out/junit.xml"),
              Not(testing::ContainsRegex("[\x01-\x08\x0e-\x1f]|&#(0?1|27);|\uFFFE|>fail/mismatch: error: ]]>")));
}

TEST_F(GateCommand, JunitShowsNothingUncheckedAsAPass) {
  std::string lines;
  for (const char* status : {"pass", "built", "fail", "flaky", "xfail", "xpass", "skip", "error"}) {
    lines +=
        fmt::format(R"({{"run":"each","started":"2026-01-01T00:00:00Z","case_name":"{0}","status":"{0}"}})", status) +
        '\n';
  }
  box.write("each.jsonl", lines + "{\"run\":\"ea");
  EXPECT_THAT(box.warpcheck({"import", "each.jsonl"}).errors,
              HasSubstr("warning: each.jsonl:9:1: the last line is cut off"));
  std::map<std::string, std::string> outcomes;
  for (const pugi::xpath_node& test : junit("each").select_nodes("//testcase")) {
    outcomes[test.node().attribute("classname").value()] = test.node().first_child().name();
  }
  EXPECT_EQ(outcomes, (std::map<std::string, std::string>{{"pass", ""},
                                                          {"built", "skipped"},
                                                          {"fail", "failure"},
                                                          {"flaky", "failure"},
                                                          {"xfail", "skipped"},
                                                          {"xpass", "system-out"},
                                                          {"skip", "skipped"},
                                                          {"error", "error"},
                                                          {"coverage", "error"}}));
}

TEST_F(GateCommand, JunitOfALargeRunCountsItsPassesAndListsItsFailures) {
  std::string lines;
  for (int n = 0; n <= 30'001; ++n) {
    lines +=
        fmt::format(R"({{"run":"large","started":"2026-01-01T00:00:00Z","case_name":"sweep[n={}]","status":"{}"}})", n,
                    n == 9'999 ? "fail" : "pass") +
        '\n';
  }
  box.write("large.jsonl", lines);
  box.warpcheck({"import", "large.jsonl"});
  const pugi::xml_node root = junit("large");
  EXPECT_EQ(root.attribute("tests").as_int(), 2);
  EXPECT_STREQ(root.select_node("//failure/..").node().attribute("name").value(), "sweep[n=9999]");
  EXPECT_STREQ(root.select_node("//system-out").node().text().get(), "30,001 pass");
}

TEST_F(GateCommand, MarkdownNamesWhatIsNewAndKeepsItAsText) {
  exit_code({"--fail-on", "new", "--markdown", "summary.md"});
  const std::string page = read_file(box / "summary.md");
  EXPECT_THAT(page, AllOf(HasSubstr("1 newly failing test in 2 lanes; 3 tests in 10 lanes failed already"),
                          HasSubstr("the one card GPU-0"), HasSubstr("by-driver` | fail/mismatch (standing)"),
                          Not(HasSubstr("\x1b"))));
  EXPECT_THAT(page, HasSubstr("| `` odd/<img src=x onerror=document.title='run'></script>&\"'`\\|*é[n=0.5] `` |"));
}

}  // namespace
}  // namespace warpcheck::kit
