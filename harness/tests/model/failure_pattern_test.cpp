#include "model/failure_pattern.hpp"

#include <gtest/gtest.h>

#include "model/lane_verdict.hpp"

namespace warpcheck {
namespace {

using Pairs = std::initializer_list<std::pair<std::string, std::string>>;

TEST(FailurePattern, IgnoresWhatChangesByItself) {
  for (const auto& [accepted, later] :
       Pairs{{"<Pool object at 0x1c2a3b0>", "<Pool object at 0x2d44f10>"},
             {"bad pointer 0x7f3a12c45000", "bad pointer 0x55d0c0ffee10"},
             {"/ci/1/src/a.cu:12: Failure", "/home/me/work/src/a.cu:40: Failure"},
             {"timed out after 12.5 s at 2026-03-01T02:00:00Z", "timed out after 980ms at 2026-03-02T02:10:07Z"},
             {"==41== cannot open /tmp/pytest-7/x.npy", "==977== cannot open /tmp/pytest-12/x.npy"},
             {"started Thu Dec 31 13:34:19 UTC 2026.", "started Fri Jan  1 02:00:00 UTC 2027."},
             {"got \xEF\xBF\xBD", "got \xFF"},
             {"def test():\n  old words\nE   assert 1 == 2", "def test():\n  newer words\nE   assert 1 == 2"},
             {"no such file: /tmp/tmpab_cd", "no such file: /tmp/tmpxyzzy"},
             {"on GPU-aa580f7a-1767-681e-ff80-0f69357c0d30", "on GPU-09e5db27-89ea-3e78-b01c-b9fd6d8ecddb"},
             {"out: 1,200 of 4,096 elements differ", "out: 999 of 4,096 elements differ"},
             {"wrong\nit passed in another process, alone; it had failed beside b", "wrong"}})
    EXPECT_TRUE(fits_pattern(later, failure_pattern(accepted))) << later << '\n' << failure_pattern(accepted);
}

TEST(FailurePattern, TellsAnotherFailure) {
  std::string long_text;
  for (int word = 0; word < 100; ++word) long_text += "word ";
  for (const auto& [accepted, later] :
       Pairs{{"expected 1, got 1.001", "expected 1, got 5000"},
             {"a.cu:12: x is false", "a.cu:12: x is false\na.cu:13: y is false"},
             {"a.cu:12: x is false", "C++ exception: bad_alloc"},
             {"out: 999 of 4,096 elements differ", "out: 1,200 of 4,096 elements differ"},
             {"Mismatched elements: 3 / 1000", "Mismatched elements: 900 / 1000"},
             {"got 0x100000001", "got 0x100000002"},
             {"got 0x3ff0000000000001", "got 0x7ff8000000000000"},
             {long_text + "1 of 1000 are wrong", long_text + "1000 of 1000 are wrong"},
             {"got 0.123456789012345", "got 0.999999999999999"},
             {"got 123456789012345", "got 999999999999999"},
             {"8-byte object <30-FC 00-00 00-00 00-00>", "8-byte object <FF-FF FF-FF FF-FF FF-7F>"},
             {"wrong " + long_text + "[...] end", "threw " + long_text + "[...] end"},
             {"", "now with a message"},
             {long_text + "one assertion", long_text + "another assertion"}})
    EXPECT_FALSE(fits_pattern(later, failure_pattern(accepted))) << later;
}

TEST(FailurePattern, WidensOnlyTheNumbersThatHaveDiffered) {
  const auto both =
      common_pattern(failure_pattern("3 of 9 differ: got 5, not 2"), failure_pattern("4 of 9 differ: got 7, not 2"));
  EXPECT_EQ(both, "<=4 of 9 differ: got * not 2");
  EXPECT_EQ(common_pattern(failure_pattern("x is false"), failure_pattern("y is false")), std::nullopt);
}

TEST(FailurePattern, CoversAllTheCausesThatAResultHasShownAndNoOther) {
  VerdictList seen{Verdict::failed(Cause::unwritten, "y is unset"), Verdict::failed(Cause::mismatch, "x has changed")};
  const Verdict first = fold_verdicts({&seen, 1});
  const KnownFailure entry{.cause = first.cause, .message = failure_pattern(first.detail)};
  EXPECT_EQ(fold_verdicts({&seen, 1}, {&entry, 1}).status, Status::xfail);
  seen.push_back(Verdict::failed(Cause::overrun, "past y"));
  EXPECT_EQ(fold_verdicts({&seen, 1}, {&entry, 1}).status, Status::fail);
}

}  // namespace
}  // namespace warpcheck
