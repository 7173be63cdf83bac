#pragma once

#include <sys/time.h>

#include <algorithm>
#include <cmath>

namespace warpcheck {

// Ends this process with SIGALRM unless the Alarm is destroyed in time. A thread that is blocked in the CUDA driver
// cannot be interrupted in any other way.
class Alarm {
 public:
  explicit Alarm(double seconds) { set(std::clamp(seconds, 1e-3, 1e8)); }
  Alarm(const Alarm&) = delete;
  Alarm& operator=(const Alarm&) = delete;
  ~Alarm() { set(0); }

 private:
  static void set(double seconds) {
    const itimerval timer{
        .it_value = {static_cast<time_t>(seconds), static_cast<suseconds_t>(std::fmod(seconds, 1) * 1e6)}};
    setitimer(ITIMER_REAL, &timer, nullptr);
  }
};

}  // namespace warpcheck
