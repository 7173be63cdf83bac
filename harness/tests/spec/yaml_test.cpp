// Each way in which yaml-cpp alone would misread a file, hang or crash.
#include <fmt/format.h>

#include <locale>

#include "spec/limits.hpp"
#include "spec/scratch.hpp"

namespace warpcheck {
namespace {

using YamlTraps = Scratch;

TEST_F(YamlTraps, DuplicateKeys) {
  expect_mistake("source: a\n§source: b\n", "duplicate key 'source'; the first is on line 1");
  expect_mistake("source: a\nlimits: {registers: 1, §'registers': 2}\n", "duplicate key");
}

TEST_F(YamlTraps, MergesApplyAndOwnKeysWin) {
  const Case read = case_of(R"(
x-a: &a {type: int, count: 2}
x-b: &b {type: short, fill: 1}
source: k
buffers:
  y: {count: 3, <<: *a}
  x: {<<: [*a, *b]}
launch: {kernel: k, args: [x, y]}
)");
  EXPECT_EQ(read.data[0].count, 3U);
  EXPECT_EQ(read.data[1].type, ElementType::i32);
  EXPECT_EQ(read.data[1].initial.kind, ValueSource::Kind::fill);
  expect_mistake("source: k\n<<: §3\n", "merges a map");
}

TEST_F(YamlTraps, AnAliasBomb) {
  std::string yaml = "x-0: &a0 [x, x]\n";
  for (int n = 1; n < 28; ++n) yaml += fmt::format("x-{0}: &a{0} [*a{1}, *a{1}, *a{1}]\n", n, n - 1);
  EXPECT_THAT(mistakes_in(yaml), HasSubstr("with its aliases written out"));
}

TEST_F(YamlTraps, ACyclicAlias) { expect_mistake("tags: &a [§*a]\n", "inside the value that it stands for"); }

TEST_F(YamlTraps, DeepNesting) {
  for (const char* opening : {"[", "{a: ", "- "}) {
    std::string yaml;
    for (const int more : {600, 100000}) {
      for (int n = 0; n < more; ++n) yaml += opening;
      EXPECT_THAT(mistakes_in(yaml), HasSubstr("nested more than 32 deep")) << opening;
    }
  }
  std::string by_aliases = "x-0: &a0 [x]\n";
  for (int n = 1; n < 99; ++n) by_aliases += fmt::format("x-{0}: &a{0} [*a{1}]\n", n, n - 1);
  EXPECT_THAT(mistakes_in(by_aliases), HasSubstr("nested more than 32 deep"));
}

TEST_F(YamlTraps, ALoneComma) {
  expect_mistake("§,", "not valid YAML");
  expect_mistake("{source: k}§,\n", "not valid YAML");
}

TEST_F(YamlTraps, ASecondDocumentOrJunk) {
  expect_mistake("source: a\n§---\nsource: b\n", "second YAML document");
  expect_mistake("{source: a} §junk\n", "second YAML document");
}

TEST_F(YamlTraps, AnUnclosedQuote) {
  expect_mistake("source: k\ndescription: §\"it\nlimits: {registers: 8}\n", "never closed");
  expect_mistake("source: k\ndescription: §'it", "never closed");
  expect_mistake("source: k\ntags: [a, §\"b]\n", "never closed");
}

TEST_F(YamlTraps, AVersionStaysText) {
  const VersionRange range = case_of("source: k\nrequires: {toolkit: 12.10}").requirement.toolkit.at(0);
  EXPECT_TRUE(range.covers("12.10.1"));
  EXPECT_FALSE(range.covers("12.1.0"));
}

TEST_F(YamlTraps, NothingIsNotTheWordNull) {
  EXPECT_EQ(case_of("source: k\ndescription:\ntags:\n").description, "");
  expect_mistake("§source: #include <x>\ntimeout: 3\n", "a value is missing");
  expect_mistake("source: k\n§timeout:\n", "found nothing");
}

TEST_F(YamlTraps, ALeadingExclamationMarkIsNotDropped) {
  for (const char* check : {"!got[i]", "!isnan(x) && y", "! done"}) {
    EXPECT_THAT(mistakes_in(small_case + "expect:\n  y:\n    check: " + check), StartsWith("6:")) << check;
  }
  expect_mistake("source: §&s ! x\n", "leading '!'");
  EXPECT_EQ(case_of("source: !!str k").sources.source->text, "k");
}

TEST_F(YamlTraps, NumbersAreReadByOurRules) {
  EXPECT_EQ(case_of("source: k\nrepeat: 1e3").repeat, 1000);
  EXPECT_EQ(case_of("source: k\nrepeat: '0x10'").repeat, 16);
  expect_mistake("source: k\nrepeat: §010", "octal");
  expect_mistake("source: k\nrepeat: §oops", "unknown name 'oops'");
  expect_mistake("source: k\nrepeat: §1.000", "could be thousands");
  expect_mistake("source: k\ntimeout: §1,5", "decimal point");
  expect_mistake("source: k\ntimed: §maybe", "true or false");
}

TEST_F(YamlTraps, ADecimalCommaLocale) {
  struct Comma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
  };
  const std::locale previous = std::locale::global(std::locale(std::locale::classic(), new Comma));
  EXPECT_EQ(case_of("source: k\ntimeout: 1.5").timeout, 1.5);
  std::locale::global(previous);
}

TEST_F(YamlTraps, OtherEncodings) {
  using namespace std::string_literals;
  EXPECT_THAT(mistakes_in("\xff\xfes\0:\0 \0k\0"s), HasSubstr("UTF-16"));
  expect_mistake("source: k\ndescription: §caf\xe9 au lait", "not UTF-8");
  EXPECT_EQ(case_of("source: k # caf\xe9\ndescription: café").description, "café");
}

TEST_F(YamlTraps, WrongShapes) {
  expect_mistake("§just text", "expected a map");
  expect_mistake("§- source: k", "expected a map");
  expect_mistake("§", "holds no case");
  expect_mistake("source: §[a]", "expected one value");
  expect_mistake("source: k\nlimits: §3", "expected a map");
  expect_mistake("§[a]: b", "a key must be a name");
  EXPECT_THAT(refusal([] { load_config("."); }), HasSubstr("cannot read"));
}

TEST_F(YamlTraps, SyntaxErrorsComeWithAdvice) {
  EXPECT_THAT(mistakes_in("source: k\nexpect: {y: {expr: a[i]}}"),
              testing::AllOf(StartsWith("2:"), HasSubstr("quote text")));
  EXPECT_THAT(mistakes_in("source: k\nrequires:\n  toolkit: >=12.6\n"),
              testing::AllOf(StartsWith("3:"), HasSubstr("quote text")));
  EXPECT_THAT(mistakes_in("source: k\nlimits:\n\tregisters: 3\n"),
              testing::AllOf(StartsWith("3:"), HasSubstr("not tabs")));
  EXPECT_THAT(mistakes_in("```yaml\nsource: k\n```\n"), HasSubstr("Markdown fence"));
  EXPECT_THAT(mistakes_in("description:\u00a0d\nsource: k\n"), HasSubstr("no-break spaces"));
  expect_mistake(small_case + "expect: {y: {expr: max(i, §3)}}", "a comma ends a value");
  expect_mistake("source: k\nlimits: {§registers:3}", "space after the colon");
}

TEST_F(YamlTraps, AFilePastTheSizeLimit) {
  const std::string largest = "source: k\n#" + std::string(max_yaml_bytes - 11, '.');
  EXPECT_EQ(mistakes_in(largest), "accepted");
  EXPECT_THAT(mistakes_in(largest + "."), HasSubstr("exceeds 1 MiB"));
}

using SavedCase = Scratch;

TEST_F(SavedCase, IsTheSameHoweverItWasSaved) {
  const std::string clean = R"(source: |
  #define N 4
  __global__ void k(int* y) {}
flags: [-G]
buffers:
  y: {type: int, count: 4}
launch:
  kernel: k
  args: [y]
)";
  const Case expected = case_of(clean);
  for (const std::string& variant :
       {replace_all(clean, "\n", "\r\n"), replace_all(clean, "\n", "\r"), "\xEF\xBB\xBF" + clean,
        "---\n" + clean + "...\n", "%YAML 1.2\n---\n" + clean + "---\n", "# a comment\n\n" + clean + "  # another",
        std::string(trim(clean)), replace_all(clean, "count: 4", "count: \"4\""), replace_all(clean, "[-G]", "-G"),
        replace_all(clean, "[y]", "y \t"), replace_all(clean, "flags: [-G]\n", "") + "flags:\n- -G\n",
        replace_all(clean, "kernel: k", "kernel:\tk")}) {
    const Case read = case_of(variant);
    EXPECT_EQ(read.hash, expected.hash) << variant;
    EXPECT_EQ(read.sources.source->text, expected.sources.source->text) << variant;
  }
}

}  // namespace
}  // namespace warpcheck
