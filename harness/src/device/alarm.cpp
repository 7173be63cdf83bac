#include "device/alarm.hpp"

#include <unistd.h>

#include <csignal>
#include <mutex>
#include <optional>
#include <thread>

#include "support/time_limit.hpp"

namespace warpcheck {
namespace {

// The system's timers would go on while the process is suspended.
class Watchdog {
 public:
  Watchdog() {
    std::thread([this] { watch(); }).detach();
  }

  void set(std::optional<TimeLimit> time_limit) {
    const std::lock_guard lock(mutex_);
    time_limit_ = time_limit;
  }

 private:
  void watch() {
    for (;; std::this_thread::sleep_for(TimeLimit::interval / 2)) {
      const std::lock_guard lock(mutex_);
      if (time_limit_ && time_limit_->has_expired()) kill(getpid(), SIGALRM);
    }
  }

  std::mutex mutex_;
  std::optional<TimeLimit> time_limit_;
};

Watchdog& watchdog() {
  static Watchdog& instance = *new Watchdog;  // never destroyed, since its thread outlives main()
  return instance;
}

}  // namespace

Alarm::Alarm(double seconds) { watchdog().set(TimeLimit(Seconds(seconds))); }

Alarm::~Alarm() { watchdog().set(std::nullopt); }

}  // namespace warpcheck
