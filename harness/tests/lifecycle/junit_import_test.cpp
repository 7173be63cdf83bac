#include <fmt/format.h>

#include "kit/sandbox.hpp"

namespace warpcheck::kit {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class JunitImports : public testing::Test, protected Sandbox {
 protected:
  void write_suite(const std::string& file, std::string_view tests, std::string_view attributes = "") const {
    write(file, fmt::format("<testsuite {}>{}</testsuite>", attributes, tests));
  }
  Outcome import(Words words) const {
    words.insert(words.begin(), {"import", "--junit", "--device", "H100", "--case", "u"});
    return warpcheck(words);
  }
  int gate(const std::string& run = "latest") const { return warpcheck({"gate", run}).exit_code; }
  Outcome stored() const { return warpcheck({"sql", "--json", "SELECT * FROM results"}); }
};

TEST_F(JunitImports, TheWorseOfTwoVerdictsStaysInEitherOrder) {
  write_suite("a.xml", "<testcase name='x' time='1'/><testcase name='y'><failure/></testcase>");
  write_suite("b.xml", "<testcase name='x'><failure/></testcase><testcase name='y' time='2'/><testcase name='z'/>");
  for (const char* file : {"a.xml", "b.xml", "a.xml"}) EXPECT_EQ(import({file, "--run-id", "r"}).exit_code, 0);
  EXPECT_EQ(stored().verdicts(), (Verdicts{{"u::x", "fail/mismatch"}, {"u::y", "fail/mismatch"}, {"u::z", "pass"}}));
  EXPECT_EQ(gate(), 1);
}

TEST_F(JunitImports, DurationsAndOutputAreKept) {
  write_suite("a.xml",
              "<testcase name='own' time='754.5'><error/><system-out><![CDATA[first ]]><![CDATA[piece]]></system-out>"
              "</testcase><testcase name='shared'><failure/></testcase><system-err>of the suite</system-err>");
  import({"a.xml"});
  const Outcome exported = warpcheck({"export"});
  EXPECT_EQ(exported.result("u::own").at("duration_ms"), 754500);
  EXPECT_EQ(exported.result("u::own").at("output"), "first piece\n");
  EXPECT_EQ(exported.result("u::shared").at("output"), "of the suite");
}

TEST_F(JunitImports, ARunStartsWhenItsReportsSay) {
  write_suite("new.xml", "<testcase name='x'><failure/></testcase>", "timestamp='2020-11-01T02:00:00.5'");
  write_suite("old.xml", "<testcase name='x'/>", "timestamp='2020-10-01T04:00:00+02:00'");
  write_suite("undated.xml", "<testcase name='x'/>");
  for (const char* file : {"new.xml", "old.xml", "new.xml"}) import({file});
  import({"undated.xml", "--started", "2020-09-01 02:00:00"});
  EXPECT_EQ(import({"undated.xml", "--started", "yesterday"}).exit_code, 2);
  EXPECT_EQ(sql("SELECT group_concat(started, ' ') AS days FROM (SELECT started FROM runs ORDER BY 1)")[0]["days"],
            "2020-09-01T02:00:00Z 2020-10-01T02:00:00Z 2020-11-01T02:00:00Z");
  EXPECT_EQ(gate(), 1);

  write_suite("ahead.xml", "<testcase name='x'><failure/></testcase>", "timestamp='2999-01-01T00:00:00'");
  for (const char* file : {"undated.xml", "ahead.xml", "undated.xml"}) import({file});
  EXPECT_EQ(gate(), 0);
}

TEST_F(JunitImports, OnlyNamesakesGetLongerNames) {
  write("a.xml", R"(<testsuites>
<testsuite name="A"><testcase classname="" name="x"/><testcase classname="" name="alone"/></testsuite>
<testsuite name="B"><testcase classname="" name="x"><failure/></testcase>
  <testcase classname="t" name="torn"/><testcase classname="t" name="torn"><error/></testcase></testsuite>
</testsuites>)");
  write_suite("b.xml",
              "<testcase classname='/src/a.cpp' name='y'/><testcase classname='/src/b.cpp' name='y'/>"
              "<testcase classname='/src/b.cpp' name='y'><failure/></testcase>",
              "doctest_version='2.4.9'");
  import({"a.xml", "b.xml"});
  EXPECT_EQ(stored().verdicts(), (Verdicts{{"u::alone", "pass"},
                                           {"u::t.torn", "fail/mismatch"},
                                           {"u::x (A)", "pass"},
                                           {"u::x (B)", "fail/mismatch"},
                                           {"u::y (a.cpp)", "pass"},
                                           {"u::y (b.cpp)", "pass"},
                                           {"u::y (b.cpp) (2)", "fail/mismatch"}}));
}

TEST_F(JunitImports, WhatCtestCouldNotStartHasFailed) {
  std::string tests;
  for (const char* why : {"Insufficient resources", "SKIP_RETURN_CODE=1", "Fixture dependency failed"})
    tests +=
        fmt::format("<testcase name='{0}' classname='{0}' status='notrun'><skipped message='{0}'/></testcase>", why);
  write_suite("a.xml", tests);
  import({"a.xml"});
  EXPECT_EQ(stored().verdicts(), (Verdicts{{"u::Insufficient resources", "fail/build"},
                                           {"u::SKIP_RETURN_CODE=1", "skip/requires"},
                                           {"u::Fixture dependency failed", "skip/requires"}}));
}

TEST_F(JunitImports, AReportThatIsRefusedOrCutShortLeavesItsRunIncomplete) {
  write_suite("good.xml", "<testcase name='x'/>");
  write("cut.xml", "<testsuite><testcase name='y'/>");
  write_suite("empty.xml", "");
  write_suite("relabelled.xml", "<testcase name='y'/>");
  write_suite("pytest.xml", "<testcase name='y'/><testcase time='0.1'/>");
  write_suite("doctest.xml", "<testcase name='y'><error>\n  SIGABRT - Abort</error></testcase>", "doctest_version='2'");
  for (const auto& [name, code] : std::map<std::string, int>{
           {"cut", 2}, {"empty", 2}, {"missing", 2}, {"relabelled", 2}, {"pytest", 0}, {"doctest", 0}}) {
    import({"good.xml", "--run-id", name, "--label", "a"});
    const Outcome outcome = import({name + ".xml", "--run-id", name, "--label", name == "relabelled" ? "b" : "a"});
    EXPECT_EQ(outcome.exit_code, code) << outcome;
    EXPECT_THAT(outcome.errors, AllOf(HasSubstr(name + ".xml"), Not(HasSubstr("/" + name))));
    import({"good.xml", "--run-id", name});
    EXPECT_EQ(gate(name), 3) << name;
  }
  EXPECT_EQ(sql("SELECT * FROM results WHERE run = 'pytest'").size(), 2);
  import({"relabelled.xml", "--run-id", "relabelled"});
  EXPECT_EQ(gate("relabelled"), 0);
}

TEST_F(JunitImports, HarmlessSlipsSpoilNoRun) {
  write_suite("good.xml", "<testcase name='x'/>");
  write_suite("empty.xml", "");
  const Outcome outcome = import({"empty.xml", "good.xml"});
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_THAT(outcome.errors, HasSubstr("holds no test"));
  EXPECT_EQ(import({"god.xml"}).exit_code, 2);
  EXPECT_THAT(warpcheck({"import", "good.xml"}).errors, HasSubstr("--junit"));
  EXPECT_EQ(gate(), 0);
}

TEST_F(JunitImports, AGpuOnWhichEverythingSkippedIsAGap) {
  write_suite("good.xml", "<testcase name='x'/>");
  write_suite("skipped.xml", "<testcase name='x'><skipped/></testcase>");
  import({"good.xml", "skipped.xml", "--run-id", "r"});
  EXPECT_EQ(gate(), 0);
  warpcheck({"import", "--junit", "skipped.xml", "--run-id", "r", "--device", "A100"});
  EXPECT_EQ(gate(), 3);
}

}  // namespace
}  // namespace warpcheck::kit
