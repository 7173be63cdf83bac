#pragma once

#include "worker/worker.hpp"

namespace warpcheck {

// The worker process: owns one device and serves its parent until that goes.
[[noreturn]] void serve_as_worker(DeviceKind kind);

}  // namespace warpcheck
