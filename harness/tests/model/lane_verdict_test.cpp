#include "model/lane_verdict.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/text.hpp"

namespace warpcheck {
namespace {

// "mismatch pass; pass" is two attempts, the first with two verdicts.
std::vector<VerdictList> attempts_from(const std::string& text) {
  std::vector<VerdictList> attempts;
  for (const std::string& attempt : split(text, ';')) {
    VerdictList& verdicts = attempts.emplace_back();
    for (const std::string& word : split(trim(attempt), ' ')) {
      const Cause cause = cause_named(word).value_or(Cause::none);
      const Status status = cause == Cause::none          ? *status_named(word)
                            : cause >= Cause::reference   ? Status::error
                            : cause >= Cause::requirement ? Status::skip
                                                          : Status::fail;
      verdicts.emplace_back(status, cause, word);
    }
  }
  return attempts;
}

TEST(LaneVerdict, FoldsEveryAttemptByOneTable) {
  const std::vector<std::array<std::string, 3>> rows{{"", "", "error/host"},
                                                     {";", "", "error/host"},
                                                     {"pass", "", "pass/"},
                                                     {"built", "", "built/"},
                                                     {"pass requires", "", "skip/requires"},
                                                     {"pass host", "", "error/host"},
                                                     {"mismatch; mismatch", "", "fail/mismatch"},
                                                     {"mismatch; pass", "", "flaky/mismatch"},
                                                     {"mismatch; requires", "", "fail/mismatch"},
                                                     {"mismatch; host", "", "fail/mismatch"},
                                                     {"mismatch;", "", "fail/mismatch"},
                                                     {"pass mismatch pass", "", "fail/mismatch"},
                                                     {"mismatch; device_lost", "", "error/device_lost"},
                                                     {"mismatch sanitizer", "", "fail/sanitizer"},
                                                     {"mismatch", "mismatch", "xfail/mismatch"},
                                                     {"pass", "mismatch", "xpass/mismatch"},
                                                     {"requires", "mismatch", "skip/requires"},
                                                     {"crash", "mismatch", "fail/crash"},
                                                     {"crash; mismatch", "mismatch", "fail/crash"},
                                                     {"mismatch sanitizer", "sanitizer", "fail/mismatch"},
                                                     {"overrun mismatch", "overrun", "fail/mismatch"},
                                                     {"overrun mismatch", "overrun mismatch", "xfail/overrun"},
                                                     {"mismatch host", "mismatch", "error/host"}};
  for (const auto& [seen, excused, expected] : rows) {
    std::vector<KnownFailure> known;
    for (const std::string& cause : split(excused, ' ')) known.push_back({.cause = *cause_named(cause)});
    const Verdict verdict = fold_verdicts(attempts_from(seen), known);
    EXPECT_EQ(std::string(name_of(verdict.status)) + "/" + std::string(name_of(verdict.cause)), expected)
        << seen << " with known " << excused;
  }
}

TEST(LaneVerdict, TellsEachKindOfFailure) {
  EXPECT_THAT(fold_verdicts(attempts_from("crash; mismatch")).detail, testing::HasSubstr("also crash"));
}

}  // namespace
}  // namespace warpcheck
