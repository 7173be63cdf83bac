#pragma once

#include <poll.h>

#include <span>

#include "support/system.hpp"

namespace warpcheck {

// A wait throws this once the process has been asked to stop. It does not derive from std::exception, so that error
// handlers do not mistake it for a failure.
struct Interrupted {};

// From now on SIGINT, SIGTERM and SIGHUP ask the process to stop instead of ending it.
void catch_stop_signals();
void request_stop();
bool stop_requested();

// Works like poll(), but throws Interrupted when a stop is requested. Returns false if the deadline passes first.
bool wait_until_ready(std::span<pollfd> descriptors, Clock::time_point deadline);
void sleep_interruptibly(Seconds wait);

}  // namespace warpcheck
