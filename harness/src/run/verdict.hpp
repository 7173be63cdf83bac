#pragma once

#include <functional>

#include "run/job.hpp"
#include "run/station.hpp"

namespace warpcheck {

// The lane's result with this verdict, after the case's `known` entries have had their say.
Result result_of(const Job& job, Verdict verdict);

// The result of an attempt. A new kind of failure is tried again in a fresh process, and is `flaky` if it then passes.
// Whatever failed on a device that then proves sick is no verdict on the case.
Result confirmed_result(const Job& job, Station& station, const std::function<Attempt()>& try_once);

}  // namespace warpcheck
