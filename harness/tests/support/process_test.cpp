#include "support/process.hpp"

#include <gmock/gmock.h>

#include <thread>

#include "support/errors.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

Finished run_shell(const std::string& script, const Capture& capture = {}) {
  return run_command({{"sh", "-c", script}, {}, {}}, capture);
}

bool ends_soon(std::string_view pid) {
  for (int tries = 0; tries < 3000; ++tries) {
    const auto status = try_read_file("/proc/" + std::string(trim(pid)) + "/stat");
    if (!status || contains(*status, ") Z ")) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

}  // namespace

TEST(Processes, CanRunWhatWasCopiedWhileOthersStarted) {
  const TempFolder folder;
  parallel_for(200, [&](std::size_t n, unsigned) {
    const fs::path copy = folder / std::to_string(n);
    copy_files("/bin/sleep", copy);
    EXPECT_TRUE(run_command({{copy, "0.005"}}).success());
  });
}

TEST(Process, TellsHowItEnded) {
  EXPECT_EQ(run_shell("exit 7").exit.text(), "exited with 7");
  EXPECT_EQ(run_shell("kill -SEGV $$").exit.text(), "died of SIGSEGV");
}

TEST(Process, ThatCannotStartIsAnError) { EXPECT_THROW(run_command({{"/no/such/program"}, {}, {}}), HostError); }

TEST(Process, ATimeoutEndsTheWholeGroup) {
  const Finished finished = run_shell("sleep 1000 & echo $!; wait", {.timeout = Seconds(1)});
  EXPECT_TRUE(finished.timed_out);
  EXPECT_TRUE(ends_soon(finished.output));
}

TEST(Process, AGrandchildThatHoldsTheOutputDelaysNothing) {
  const Finished finished = run_shell("sleep 1000 & echo $!");
  EXPECT_TRUE(finished.success());
  EXPECT_TRUE(ends_soon(finished.output));
}

TEST(Process, KeepsTheStartAndEndOfLongOutput) {
  const Finished finished = run_shell("seq 200000", {.limit = 1000});
  EXPECT_TRUE(finished.truncated);
  EXPECT_LT(finished.output.size(), 1100U);
  EXPECT_THAT(finished.output, testing::AllOf(testing::StartsWith("1\n2\n"), testing::EndsWith("\n200000\n")));
}

TEST(Process, QuotedWordsSurviveAShell) {
  for (const std::string word : {"", "a b", "it's", "$(exit)", "x[n=1]", "*", "ü\n\"\\"}) {
    EXPECT_EQ(run_shell(shell_command({"printf", "%s", word})).output, word);
  }
}

}  // namespace warpcheck
