#pragma once

namespace warpcheck {

enum class DeviceKind { gpu, cpu };

// The main function of the worker process. Owns one device and serves requests until the parent closes the socket.
[[noreturn]] void serve_as_worker(DeviceKind kind);

}  // namespace warpcheck
