#include <limits>
#include <random>

#include "history/made_up.hpp"
#include "history/record/record_reader.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using Import = MadeUpHistory;

std::string bare_line(std::string_view more = "") {
  return fmt::format(R"({{"run":"r","started":"2026-03-01T02:00:00Z","case_name":"a","status":"pass"{}}})", more) +
         '\n';
}

std::string whole_record() {
  return record_line(part_for(sound_result(), RunState::running)) + record_line(sound_result("a")) +
         record_line(sound_result("b")) + record_line(part_for(sound_result(), RunState::complete));
}

TEST_F(Import, TheSameFileTwiceChangesNothing) {
  EXPECT_EQ(import_text(whole_record()).added, 2);
  const ImportSummary again = import_text(whole_record());
  EXPECT_EQ(again.added + again.replaced, 0);
  EXPECT_THAT(stored(), ElementsAre(sound_result("a"), sound_result("b")));
  EXPECT_EQ(find_run(open(), "latest").counts.total(), 2);
  EXPECT_EQ(find_run(open(), "latest").state, RunState::complete);
}

TEST_F(Import, ARunsOwnRecordAgreesWithItsDatabaseWhateverItsBytes) {
  std::mt19937_64 random(1);
  std::vector<Result> results;
  std::string record;
  for (int i = 0; i < 300; ++i) {
    Result& result = results.emplace_back(sound_result(std::to_string(i)));
    for (int n = 0; n < 12; ++n) result.detail += static_cast<char>(random());
    result.time_ms = result.duration_ms = std::bit_cast<double>(random() >> 1);
    if (i % 2 == 0) result.status = Status::fail;
    result.output = result.detail;
    record += record_line(result);
  }
  store(results);
  EXPECT_EQ(import_text(record).already_there, results.size());
}

TEST_F(Import, ATestIsGuessedOnlyWithoutItsKeyAndANewResultCorrectsTheGuess) {
  const std::string old_line = replace_all(bare_line(), R"("a")", R"("ns::a::b")");
  import_text(old_line);
  EXPECT_EQ(stored().at(0).test, "a::b");
  for (const auto& [night, test] : std::map<int, std::string>{{2, "b"}, {3, ""}}) {
    Result known = sound_result("ns::a::b", night);
    known.test = test;
    import_text(record_line(known));
    EXPECT_EQ(import_text(old_line).already_there, 1);
    EXPECT_THAT(stored(), ElementsAre(known));
  }
}

TEST_F(Import, AConflictRefusesTheWholeFile) {
  import_text(whole_record());
  const std::string text = record_line(sound_result("new")) + record_line(with_status(sound_result("a"), Status::fail));
  EXPECT_THAT(input_error_of([&] { import_text(text); }),
              AllOf(HasSubstr("in.jsonl:2:"), HasSubstr("status is 'pass'")));
  EXPECT_EQ(stored().size(), 2);
  Result relabelled = sound_result("c");
  relabelled.label = "other";
  EXPECT_THAT(input_error_of([&] { import_text(record_line(relabelled)); }), HasSubstr("label"));
}

TEST_F(Import, HostsOfOneRunShareItsResultsWithNoDevice) {
  Result first = with_status(sound_result(), Status::built, Cause::none);
  first.device.clear();
  Result second = first;
  second.host = "node2";
  second.started = "2026-03-01T01:59:00Z";
  import_text(record_line(first));
  EXPECT_EQ(import_text(record_line(second)).already_there, 1);
  EXPECT_EQ(find_run(open(), "latest").started, second.started);
  second.status = Status::fail;
  import_text(record_line(second));
  EXPECT_EQ(find_run(open(), "latest").counts.text(), "1 fail");
}

TEST_F(Import, AResumedRecordReplacesErrorsInEitherOrder) {
  const std::string lost = record_line(with_status(sound_result(), Status::error, Cause::node_lost));
  import_text(lost + record_line(sound_result()) + lost);
  EXPECT_THAT(stored(), ElementsAre(sound_result()));
}

TEST_F(Import, ABadLineIsNamedAndNothingIsImported) {
  import_text(whole_record());
  const std::map<std::string, std::string> complaints{
      {"{\"run\": oops}\n", "one JSON object"},
      {"[1]\n", "one JSON object"},
      {"7", "one JSON object"},
      {"{\"run\":\"r\"\n", "one JSON object"},
      {replace_all(bare_line(), "\n", "") + replace_all(bare_line(), "\n", ""), "one JSON object"},
      {replace_all(bare_line(), "\n", std::string("\0x\n", 3)), "one JSON object"},
      {replace_all(bare_line(), "case_name", "case"), "'case_name' is missing"},
      {replace_all(bare_line(), "\"pass\"", "null"), "'status' is missing"},
      {replace_all(bare_line(), "pass", "passed"), "'status' must be"},
      {replace_all(bare_line(), "03-01", "02-30"), "'started' must be"},
      {bare_line(R"(,"status":"fail")"), "given twice"},
      {bare_line(R"(,"cause":"gremlins")"), "'cause' must be"},
      {bare_line(R"(,"registers":1.5)"), "whole number"},
      {bare_line(R"(,"time_ms":-1)"), "0 or more"},
      {bare_line(R"(,"device":["a"])"), "'device' must be"},
      {bare_line(",\"x\":" + std::string(1 << 20, '[')), "nested too deeply"},
      {bare_line(R"(,"attempts":true)"), "'attempts' must be"},
      {R"({"run":"r","started":"2026-03-01T02:00:00Z","state":"done"})", "'state' must be"},
      {R"({"run":"r","started":"2026-03-01T02:00:00Z","state":"complete","gaps":3})", "malformed"},
      {bare_line(R"(,"test":"a")"), "'test' must be"},
      {bare_line(R"(,"test":"longer than the name")"), "'test' must be"},
      {std::string(RecordReader::longest_line + (1 << 17), 'x'), "longer than"},
  };
  for (const auto& entry : complaints) {
    EXPECT_THAT(input_error_of([&] { import_text(bare_line() + entry.first); }),
                AllOf(HasSubstr("in.jsonl:2:"), HasSubstr(entry.second)));
  }
  EXPECT_EQ(stored_runs(open()).size(), 1);
}

TEST_F(Import, AFileOfTheWrongKindCreatesNoDatabase) {
  EXPECT_THAT(input_error_of([&] { import_text(""); }), HasSubstr("empty"));
  EXPECT_THAT(input_error_of([&] { import_text(std::string("\xff\xfe{\0", 4)); }), HasSubstr("UTF-16"));
  EXPECT_THAT(input_error_of([&] { import_text("\x1f\x8b\x08"); }), HasSubstr("compressed"));
  EXPECT_THAT(input_error_of([&] { import_record(file, folder / "absent"); }), HasSubstr("No such file"));
  EXPECT_FALSE(fs::exists(file));
}

TEST_F(Import, TakesFilesAsOtherToolsWriteThem) {
  const auto summary = import_text(
      "\uFEFF\r\n"
      R"({"status": "pass", "case_name": "a", "run": 7, "started": "2026-03-01 03:30:00.25+01:30", "toolkit": 12.10,)"
      R"( "max_ulp": 18446744073709551615, "registers": 32.0, "drivr": {"a": [1]}})"
      "\r\n\r\n");
  EXPECT_THAT(stored(), ElementsAre(Result{.run = "7",
                                           .started = "2026-03-01T02:00:00Z",
                                           .case_name = "a",
                                           .toolkit = "12.10",
                                           .status = Status::pass,
                                           .max_ulp = std::numeric_limits<std::int64_t>::max(),
                                           .registers = 32}));
  EXPECT_THAT(summary.warnings, ElementsAre(HasSubstr("did you mean 'driver'")));
}

TEST_F(Import, ARecordCutAnywhereIsInterruptedUntilTheWholeOneComes) {
  const std::string whole = whole_record();
  for (std::size_t size = whole.find('\n'); size < whole.size() - 1; size += 29) {
    file = folder / fmt::format("{}.db", size);
    import_text(whole.substr(0, size));
    EXPECT_EQ(find_run(open(), "latest").state, RunState::interrupted) << size;
    import_text(whole);
    import_text(whole.substr(0, size));
    EXPECT_EQ(find_run(open(), "latest").state, RunState::complete) << size;
  }
}

TEST_F(Import, BareResultsCutOffAreInterruptedUntilTheSameFileComesWhole) {
  const std::string whole = record_line(sound_result("a")) + record_line(sound_result("b"));
  EXPECT_THAT(import_text(whole.substr(0, whole.size() - 9)).warnings,
              ElementsAre(HasSubstr(":2:1: the last line is cut")));
  EXPECT_EQ(stored().size(), 1);
  import_text(record_line(sound_result("from-another-host")));
  EXPECT_EQ(find_run(open(), "latest").state, RunState::interrupted);
  EXPECT_THAT(import_text(whole.substr(0, whole.size() - 1)).warnings, ElementsAre());
  EXPECT_EQ(find_run(open(), "latest").state, RunState::complete);
}

TEST_F(Import, ALineCutOffInANewRunInterruptsThatRun) {
  import_text(record_line(sound_result("a", 1)) + record_line(sound_result("a", 2)).substr(0, 90));
  EXPECT_EQ(find_run(open(), "night-01").state, RunState::complete);
  EXPECT_EQ(find_run(open(), "night-02").state, RunState::interrupted);
}

}  // namespace
}  // namespace warpcheck
