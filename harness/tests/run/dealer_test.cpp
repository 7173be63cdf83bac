#include "run/dealer.hpp"

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "plan/sharding.hpp"

namespace warpcheck {
namespace {

TEST(Dealer, BringsEachTestToEachCardOverTheNightsAndKeepsTheLoadsEven) {
  const std::vector<std::string> cards{"a", "b", "c", "d"};
  for (const int count : {1, 3, 4, 9, 200}) {
    std::mt19937 random(count);
    CasePast past;
    std::vector<TestGroup> groups;
    for (int n = 0; n < count; ++n) {
      groups.push_back({{std::to_string(n)}});
      past.tests[std::to_string(n)].seconds = std::uniform_real_distribution(1.0, 10.0)(random);
    }
    for (int night = 1; night <= 2 * std::ssize(cards); ++night) {
      const CasePast before = past;
      Dealer dealer(cards, before);
      for (const std::string& card : cards) dealer.expect(card);
      std::multiset<std::string> dealt;
      std::set<double> loads;
      for (const std::string& card : cards) {
        double load = 0;
        for (const TestGroup& group : dealer.next_batch(card, groups, 1e9)) {
          dealt.insert(group.tests[0]);
          past.tests[group.tests[0]].last_run_on[card] = night;
          load += past.of(group.tests[0]).seconds;
        }
        loads.insert(load);
      }
      EXPECT_EQ(std::ssize(dealt), count);
      EXPECT_LE(*loads.rbegin() - *loads.begin(), 15);
    }
    for (const auto& [name, test] : past.tests)
      EXPECT_EQ(test.last_run_on.size(), cards.size()) << name << " of " << count;
  }
}

TEST(Sharding, GivesEachTestToOneShardAndBalancesThoseWithTimes) {
  std::mt19937 random(1);
  std::map<std::string, double> seconds;
  for (int n = 0; n < 60; ++n) seconds[std::to_string(n)] = std::exponential_distribution(1.0)(random);
  std::multiset<std::string> held;
  std::set<double> loads;
  for (unsigned number = 1; number <= 4; ++number) {
    const Sharding sharding({number, 4}, seconds);
    double load = 0;
    for (int n = 0; n < 100; ++n) {
      const std::string name = std::to_string(n);
      if (!sharding.holds(name)) continue;
      held.insert(name);
      load += seconds.contains(name) ? seconds.at(name) : 0;
    }
    loads.insert(load);
  }
  EXPECT_EQ(held.size(), 100U);
  EXPECT_EQ(std::set(held.begin(), held.end()).size(), 100U);
  EXPECT_LT(*loads.rbegin() / *loads.begin(), 1.02);
}

}  // namespace
}  // namespace warpcheck
