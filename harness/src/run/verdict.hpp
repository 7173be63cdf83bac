#pragma once

#include <functional>

#include "run/job.hpp"
#include "run/station.hpp"

namespace warpcheck {

// Returns the lane's result with this verdict, which a matching `known` entry turns into xfail or xpass.
Result result_of(const Job& job, Verdict verdict);

// Calls `try_once` and returns the result. A new kind of failure is retried in another process, and is `flaky` if it
// then passes. If the device then fails its health check, the result is error/device_lost instead of a failure.
Result confirmed_result(const Job& job, Station& station, const std::function<Attempt()>& try_once);

}  // namespace warpcheck
