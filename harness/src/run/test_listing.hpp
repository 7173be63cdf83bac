#pragma once

#include "plan/workload.hpp"

namespace warpcheck {

// Builds the suite with the workload's first toolkit if need be, and returns the names of its chosen tests. `gpu` may
// be null. Throws a HostError if they cannot be listed.
std::vector<std::string> list_tests(const Case& instance, Workload& workload, const DeviceInfo* gpu);

}  // namespace warpcheck
