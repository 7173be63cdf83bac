#include "lifecycle/run_log.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "history/made_up.hpp"
#include "kit/sandbox.hpp"
#include "support/text.hpp"

namespace warpcheck::kit {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class RunLogs : public MadeUpHistory {
 protected:
  static Result test_result(const std::string& test, Status status, bool is_provisional = false) {
    Result result = with_status(sound_result("suite::" + test), status, Cause::none);
    result.is_provisional = is_provisional;
    return result;
  }

  // Returns what the log printed.
  std::string log_run(RunLogOptions options, std::size_t lanes, const std::function<void(RunLog&)>& work) const {
    Config config;
    config.database = file;
    const Workload workload(config);
    options.record = folder / "record.jsonl";
    testing::internal::CaptureStdout();
    RunLog log(part_for(sound_result(), RunState::running), workload, options);
    log.observer().planned(lanes);
    log.complete([&] { work(log); });
    return testing::internal::GetCapturedStdout();
  }

  Rows record() const { return parse_json_lines(read_file(folder / "record.jsonl")); }

  static Words verdict_lines(const std::string& printed) {
    Words lines;
    for (const std::string& line : split(printed, '\n')) {
      if (contains(line, "   suite::"))
        lines.push_back(line.substr(0, line.find(' ')) + line.substr(line.find("::"), 3));
    }
    return lines;
  }
};

TEST_F(RunLogs, AProvisionalResultIsStoredAndShownButNeitherRecordedNorCounted) {
  const auto work = [&](RunLog& log) {
    Result timed = test_result("a", Status::pass, true);
    timed.duration_ms = 1250;
    log.add({timed, test_result("b", Status::fail, true)});
    EXPECT_TRUE(eventually([&] { return stored().size() == 2; }));
    log.add({test_result("a", Status::pass), test_result("b", Status::flaky)});
  };
  const std::string printed = log_run({}, 1, work);
  EXPECT_THAT(verdict_lines(printed), ElementsAre("pass::a", "fail::b", "flaky::b"));
  EXPECT_THAT(printed, AllOf(HasSubstr("took 1.250 s"), HasSubstr("1 pass, 1 flaky in"), Not(HasSubstr("1 fail"))));
  EXPECT_EQ(find_run(open(), "latest").counts.text(), "1 pass, 1 flaky");
  ASSERT_EQ(record().size(), 4);
  EXPECT_EQ(record().back()["results"]["GPU-0"], 2);

  fs::remove(file);
  EXPECT_EQ(Outcome{.output = log_run({.json = true}, 1, work)}.verdicts(),
            (Verdicts{{"suite::a", "pass"}, {"suite::b", "flaky"}}));
}

TEST_F(RunLogs, ALargeRunListsOnlyItsFirstFailuresAndCorrectsThem) {
  const Words lines = verdict_lines(log_run({}, 1000, [](RunLog& log) {
    for (int n = 0; n < 100; ++n) log.add({test_result(std::to_string(n), Status::fail, true)});
    for (int n = 0; n < 100; ++n) log.add({test_result(std::to_string(n), n == 7 ? Status::pass : Status::fail)});
  }));
  ASSERT_EQ(lines.size(), 61);
  EXPECT_EQ(lines.back(), "pass::7");
}

TEST_F(RunLogs, AResumedRunsRecordHasTheOutputOfEarlierFailures) {
  Result failure = test_result("a", Status::fail);
  failure.output = "the first time";
  store({failure});
  EXPECT_EQ(log_run({.json = true}, 0, [&](RunLog& log) { log.carry_over(stored()); }), "");
  EXPECT_EQ(record().at(1)["output"], failure.output);
}

TEST_F(RunLogs, TheProgressStillExpectsTheOtherLanesAfterALargeSuite) {
  const FileDescriptor terminal(posix_openpt(O_RDWR | O_NOCTTY));
  ASSERT_EQ(unlockpt(terminal.get()), 0);
  std::FILE* stream = fdopen(::open(ptsname(terminal.get()), O_WRONLY | O_NOCTTY), "w");
  std::vector<Result> results{test_result("unsettled", Status::pass, true)};
  for (int n = 0; n < 500; ++n) results.push_back(test_result(std::to_string(n), Status::pass));
  RunDisplay(stream, {}).update(results, 100, 2);
  std::fclose(stream);
  std::string shown(200, '\0');
  shown.resize(read(terminal.get(), shown.data(), shown.size()));
  EXPECT_THAT(shown, HasSubstr("[500/599]"));
}

}  // namespace
}  // namespace warpcheck::kit
