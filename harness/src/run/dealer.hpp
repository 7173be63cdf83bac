#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

#include "suites/crowd.hpp"

namespace warpcheck {

// Shares out one suite's tests among cards of one model, under --spread. Each group of tests is meant for the card that
// it has not met for longest, as far as the loads allow, and goes to another card only if that runs out of work first.
class Dealer {
 public:
  Dealer(const std::vector<std::string>& cards, const CasePast& past);

  // Tells that the card is free, and will soon ask for its tests. Returns false if none is left.
  bool expect(const std::string& card);
  // Returns the card's next tests, or none if all are given out. The first caller's `groups` are the ones that count.
  // Where it can, a batch takes at least `least_seconds`.
  std::vector<TestGroup> next_batch(const std::string& card, const std::vector<TestGroup>& groups,
                                    double least_seconds);

 private:
  struct Hand {
    enum class State { elsewhere, expected, begun };
    State state = State::elsewhere;
    std::deque<TestGroup> groups;
    double seconds = 0;
  };

  double seconds_of(const TestGroup& group) const;
  void deal(std::vector<TestGroup> groups);

  const CasePast& past_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::string, Hand> hands_;
  std::optional<Clock::time_point> late_from_;  // set once the tests are dealt
};

}  // namespace warpcheck
