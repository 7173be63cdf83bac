#include "kit/sandbox.hpp"
#include "model/result.hpp"
#include "support/text.hpp"

namespace warpcheck::kit {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Outputs : public testing::Test, protected Sandbox {
 protected:
  // Imports a failure of each test in the suite `unit`, with this output.
  void add_failures(const std::map<std::string, std::string>& outputs) const {
    std::string lines;
    for (const auto& [test, output] : outputs) {
      const json row{{"run", "r"},          {"started", "2026-03-01T02:00:00Z"},
                     {"test", test},        {"case_name", "unit::" + test},
                     {"device", "GPU-1"},   {"status", "fail"},
                     {"cause", "mismatch"}, {"time_ms", 2},
                     {"duration_ms", 1500}, {"output", output}};
      lines += row.dump() + '\n';
    }
    write("in.jsonl", lines);
    ASSERT_EQ(warpcheck({"import", "in.jsonl"}).exit_code, 0);
  }

  std::string junit() const {
    warpcheck({"gate", "--junit", "j.xml"});
    EXPECT_EQ(execute({"python3", "-c", "import xml.etree.ElementTree as x; x.parse('j.xml')"}).exit_code, 0);
    return read_file(path() / "j.xml");
  }
};

TEST_F(Outputs, ShowPrintsOneWholeAndSaysHowToGetSeveral) {
  add_failures({{"a", "first\n\x1b[31mred\x1b]0;title\a"}, {"b", "second\n"}, {"silent", ""}});
  EXPECT_THAT(warpcheck({"show", "unit::a", "unit::silent"}).output,
              AllOf(HasSubstr(":\nfirst\nred"), HasSubstr("duration_ms 1500"), Not(HasSubstr("\x1b"))));
  EXPECT_THAT(warpcheck({"show", "unit"}).output,
              AllOf(HasSubstr("output 7 bytes; add --full"), Not(HasSubstr("first"))));
  EXPECT_THAT(warpcheck({"show", "unit", "--full"}).output, AllOf(HasSubstr("first\n"), HasSubstr("second\n")));
  const Outcome rows = warpcheck({"show", "unit", "--json"});
  EXPECT_EQ(rows.result("unit::b")["output"], "second\n");
  EXPECT_FALSE(rows.result("unit::silent").contains("output"));
}

TEST_F(Outputs, TheLargestSurvivesExportAndImportThoughEveryByteIsEscaped) {
  const std::string output(largest_kept_output, '\0');
  add_failures({{"a", output}});
  EXPECT_LT(fs::file_size(path() / "warpcheck.db"), 1 << 20);
  ASSERT_EQ(warpcheck({"export", "-o", "out.jsonl"}).exit_code, 0);
  EXPECT_THAT(warpcheck({"import", "out.jsonl"}).output, HasSubstr("1 there already"));
  ASSERT_EQ(warpcheck({"import", "out.jsonl", "--db", "copy.db"}).exit_code, 0);
  EXPECT_THAT(warpcheck({"show", "unit", "--db", "copy.db"}).output.substr(0, 1000), HasSubstr("16,777,216 bytes"));
}

TEST_F(Outputs, JunitHasTheOutputAsTextAndTheDuration) {
  add_failures({{"a", "<b>]]></system-out>\x01 end"}});
  EXPECT_THAT(junit(), AllOf(HasSubstr(R"(time="1.500000")"), HasSubstr("<system-out><![CDATA[<b>"),
                             HasSubstr("\uFFFD end]]></system-out>")));
}

TEST_F(Outputs, JunitCutsTheMiddleToStayWithinItsBudget) {
  const auto long_log = [](char filler) { return "start" + std::string(5 << 20, filler) + "end"; };
  add_failures({{"a", long_log('<')}, {"b", long_log('\x7f')}, {"c", long_log('x')}});
  const std::string xml = junit();
  EXPECT_LT(xml.size(), (8 << 20) + 10'000);
  for (const char* part : {"start<<", "<<end", "startxx", "x [...] x", "xxend"})
    EXPECT_TRUE(contains(xml, part)) << part;
}

}  // namespace
}  // namespace warpcheck::kit
