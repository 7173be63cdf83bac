#pragma once

#include "triage/laboratory.hpp"
#include "triage/trial.hpp"

namespace warpcheck {

// Runs a test that is right alone after the tests before it, and then after ever fewer, and passes each trial to `add`.
// A new failure replaces `failure`. Returns false if the failure does not come, or only by chance.
bool try_earlier_tests(const Variant& lane, Result& failure, Laboratory& laboratory, const AddTrial& add);

}  // namespace warpcheck
