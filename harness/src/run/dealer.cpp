#include "run/dealer.hpp"

#include <limits>

namespace warpcheck {

Dealer::Dealer(const std::vector<std::string>& cards, const CasePast& past) : past_(past) {
  for (const std::string& card : cards) hands_.try_emplace(card);
}

bool Dealer::expect(const std::string& card) {
  const std::lock_guard lock(mutex_);
  hands_.at(card).state = Hand::State::expected;
  changed_.notify_all();
  return !late_from_ || std::ranges::any_of(hands_, [](const auto& hand) { return !hand.second.groups.empty(); });
}

double Dealer::seconds_of(const TestGroup& group) const {
  constexpr double unknown = 1;
  double seconds = 0;
  for (const std::string& test : group.tests) seconds += past_.of(test).seconds > 0 ? past_.of(test).seconds : unknown;
  return group.tests.empty() ? unknown : seconds;
}

void Dealer::deal(std::vector<TestGroup> groups) {
  std::multimap<double, TestGroup, std::greater<>> longest_first;
  double fair = 0;
  for (TestGroup& group : groups) {
    const double seconds = seconds_of(group);
    fair += seconds / static_cast<double>(hands_.size());
    longest_first.emplace(seconds, std::move(group));
  }
  for (auto& [seconds, group] : longest_first) {
    const std::string& test = group.tests.empty() && !past_.tests.empty() ? past_.tests.rbegin()->first
                              : group.tests.empty()                       ? std::string()
                                                                          : group.tests[0];
    // A card has room if most of the group fits into its fair share, and some card always has.
    const auto rank = [&, half = seconds / 2](const auto& hand) {
      return std::tuple(std::max(hand.second.seconds + half, fair), past_.last_run(test, hand.first),
                        hand.second.seconds);
    };
    Hand& hand = std::ranges::min_element(hands_, {}, rank)->second;
    hand.seconds += seconds;
    hand.groups.push_back(std::move(group));
  }
}

std::vector<TestGroup> Dealer::next_batch(const std::string& card, const std::vector<TestGroup>& groups,
                                          double least_seconds) {
  // A card that is free comes within this time, so one that has not come is busy with another case.
  constexpr Seconds grace(0.1);
  std::unique_lock lock(mutex_);
  if (!late_from_) deal(groups);
  late_from_ = late_from_.value_or(deadline_after(grace));
  Hand* hand = &hands_.at(card);
  hand->state = Hand::State::begun;
  if (hand->groups.empty()) {
    changed_.wait_until(lock, *late_from_, [&] {
      return std::ranges::none_of(hands_,
                                  [](const auto& other) { return other.second.state == Hand::State::elsewhere; });
    });
    for (auto& [name, other] : hands_) {
      if (other.state == Hand::State::expected || other.groups.empty()) continue;
      if (hand->groups.empty() || other.seconds > hand->seconds) hand = &other;
    }
  }

  // Half is left for whichever card is free first.
  const double left = hand->seconds > 2 * least_seconds ? hand->seconds / 2 : -std::numeric_limits<double>::infinity();
  std::vector<TestGroup> batch;
  for (; !hand->groups.empty() && hand->seconds > left; hand->groups.pop_front()) {
    hand->seconds -= seconds_of(hand->groups.front());
    batch.push_back(std::move(hand->groups.front()));
  }
  return batch;
}

}  // namespace warpcheck
