#pragma once

#include <poll.h>

#include <span>

#include "support/system.hpp"

namespace warpcheck {

// Unwinds a wait once the process has been asked to stop. It is no std::exception, so that nothing takes it for a
// fault.
struct Interrupted {};

// From now on SIGINT, SIGTERM and SIGHUP ask the process to stop instead of ending it.
void catch_stop_signals();
void request_stop();
bool stop_requested();

// poll() that throws Interrupted. False if the deadline came first.
bool wait_until_ready(std::span<pollfd> descriptors, Clock::time_point deadline);
void sleep_interruptibly(Seconds wait);

}  // namespace warpcheck
