#pragma once

#include <span>
#include <vector>

#include "model/condition.hpp"
#include "model/result.hpp"

namespace warpcheck {

// Every verdict that one attempt at a lane gave: one for each repeat, each kind of fault and each sanitizer.
using VerdictList = std::vector<Verdict>;

// This is the one rule that turns all that was seen of a lane into its verdict. `known` has the entries that cover the
// lane. The first row that applies decides:
//
//   the device was lost                error, since a sick device says nothing about the case
//   a failure that `known` lacks       flaky if the last attempt passed throughout, and otherwise fail
//   an error, or no verdict at all     error
//   a failure that `known` names       xfail, as is one that a test framework expected
//   a skip; only built                 skip; built
//   passes alone                       pass, or xpass if `known` expected a failure
Verdict fold_verdicts(std::span<const VerdictList> attempts, std::span<const KnownFailure> known = {});

}  // namespace warpcheck
