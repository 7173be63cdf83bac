#pragma once

#include <functional>
#include <string>
#include <vector>

#include "triage/laboratory.hpp"
#include "triage/trial.hpp"

namespace warpcheck {

using TestNames = std::vector<std::string>;

// Narrows `earlier`, after all of which a test fails, to those that the failure needs, and keeps their order. A failure
// that needs very many, as when each leaks a little, leaves more than it needs, since the number of tries is limited.
TestNames needed_tests(const TestNames& earlier, const std::function<bool(const TestNames&)>& fails_after);

// Runs a test that is right alone after the tests before it, and then after ever fewer, and passes each trial to `add`.
// A new failure replaces `failure`. Returns false if the failure does not come, or only by chance.
bool try_earlier_tests(const Variant& lane, Result& failure, Laboratory& laboratory,
                       const std::function<void(Trial)>& add);

// "a", "a and b", "12 tests from a to l"
std::string words_for_tests(const TestNames& tests);

}  // namespace warpcheck
