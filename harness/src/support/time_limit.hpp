#pragma once

#include <algorithm>
#include <utility>

#include "support/system.hpp"

namespace warpcheck {

// A time limit that leaves out the time in which the process was suspended, as a scheduler or Ctrl-Z may do.
class TimeLimit {
 public:
  // A caller must ask has_expired() at least this often, since a much longer gap is taken for a suspension.
  static constexpr Seconds interval{0.05};

  explicit TimeLimit(Seconds limit) : limit_(limit) {}

  bool has_expired() {
    const Clock::time_point now = Clock::now();
    spent_ += std::min(Seconds(now - std::exchange(last_asked_, now)), 2 * interval);
    return spent_ >= limit_;
  }
  Seconds limit() const { return limit_; }

 private:
  Seconds limit_;
  Seconds spent_{0};
  Clock::time_point last_asked_ = Clock::now();
};

}  // namespace warpcheck
