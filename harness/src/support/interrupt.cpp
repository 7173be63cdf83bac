#include "support/interrupt.hpp"

#include <sys/eventfd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <vector>

#include "support/errors.hpp"

namespace warpcheck {
namespace {

std::atomic<bool> stopping = false;

// Returns a descriptor that stays readable once a stop is requested, and so wakes every thread's poll.
int stop_event() {
  static const int event = eventfd(0, EFD_CLOEXEC);
  return event;
}

}  // namespace

void catch_stop_signals() {
  stop_event();
  struct sigaction action{};
  action.sa_handler = [](int) { request_stop(); };
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // If SIGHUP is already ignored, as under nohup, it stays ignored.
  struct sigaction before{};
  sigaction(SIGHUP, nullptr, &before);
  if (before.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
}

void request_stop() {
  stopping = true;
  eventfd_write(stop_event(), 1);
}

bool stop_requested() { return stopping; }

bool wait_until_ready(std::span<pollfd> descriptors, Clock::time_point deadline) {
  std::vector<pollfd> all(descriptors.begin(), descriptors.end());
  all.push_back({.fd = stop_event(), .events = POLLIN});
  for (;;) {
    const auto left = std::max<std::int64_t>(std::chrono::nanoseconds(deadline - Clock::now()).count(), 0);
    const timespec wait{.tv_sec = left / 1'000'000'000, .tv_nsec = left % 1'000'000'000};
    const int ready = ppoll(all.data(), all.size(), &wait, nullptr);
    if (stop_requested()) throw Interrupted();
    if (ready >= 0) {
      std::copy_n(all.begin(), descriptors.size(), descriptors.begin());
      return ready > 0;
    }
    if (errno != EINTR) throw_errno("cannot wait");
  }
}

void sleep_interruptibly(Seconds wait) { wait_until_ready({}, deadline_after(wait)); }

}  // namespace warpcheck
