#include "device/alarm.hpp"

#include <unistd.h>

#include <csignal>
#include <mutex>
#include <optional>
#include <thread>

#include "support/patience.hpp"

namespace warpcheck {
namespace {

// The system's timers would go on while the process is suspended.
class Watchdog {
 public:
  Watchdog() {
    std::thread([this] { watch(); }).detach();
  }

  void set(std::optional<Patience> patience) {
    const std::lock_guard lock(mutex_);
    patience_ = patience;
  }

 private:
  void watch() {
    for (;; std::this_thread::sleep_for(Patience::interval / 2)) {
      const std::lock_guard lock(mutex_);
      if (patience_ && patience_->has_run_out()) kill(getpid(), SIGALRM);
    }
  }

  std::mutex mutex_;
  std::optional<Patience> patience_;
};

Watchdog& watchdog() {
  static Watchdog& instance = *new Watchdog;  // never destroyed, since its thread outlives main()
  return instance;
}

}  // namespace

Alarm::Alarm(double seconds) { watchdog().set(Patience(Seconds(seconds))); }

Alarm::~Alarm() { watchdog().set(std::nullopt); }

}  // namespace warpcheck
