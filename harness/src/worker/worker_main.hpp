#pragma once

#include "worker/worker.hpp"

namespace warpcheck {

// The main function of the worker process. Owns one device and serves requests until the parent closes the socket.
[[noreturn]] void serve_as_worker(DeviceKind kind);

}  // namespace warpcheck
