#pragma once

namespace warpcheck {

// Ends this process with SIGALRM unless the Alarm is destroyed in time. A thread that is blocked in the CUDA driver
// cannot be interrupted in any other way.
class Alarm {
 public:
  explicit Alarm(double seconds);
  Alarm(const Alarm&) = delete;
  Alarm& operator=(const Alarm&) = delete;
  ~Alarm();
};

}  // namespace warpcheck
