#include "suites/pytest_workers.hpp"

#include <bit>
#include <ranges>

namespace warpcheck {

PytestWorkers workers_for(const Session& session, const std::set<std::string>& listed) {
  const Crowd& crowd = session.crowd;
  if (crowd.width <= 1) return {crowd.width};
  std::map<unsigned, std::multimap<double, std::string, std::greater<>>> by_count;
  const auto add = [&](const std::string& test) {
    if (test.empty() || !session.choice.wants(test)) return;
    by_count[std::bit_floor(crowd.width / crowd.places_of(test))].emplace(crowd.past->of(test).seconds, test);
  };
  std::ranges::for_each(session.choice.only.value_or(listed), add);
  if (!session.choice.only && listed.empty()) std::ranges::for_each(std::views::keys(crowd.past->tests), add);

  constexpr unsigned first_guess = 4;
  if (by_count.empty())
    return {!crowd.may_be_narrower         ? crowd.width
            : session.choice.globs.empty() ? std::min(crowd.width, first_guess)
                                           : 1};
  const auto tests = std::move(by_count.extract(std::prev(by_count.end())).mapped());
  PytestWorkers workers{crowd.width};
  for (const auto& heavier : std::views::values(by_count)) {
    for (const std::string& test : std::views::values(heavier)) workers.withheld.insert(test);
  }
  double total = 0;
  for (const auto& [seconds, test] : tests) {
    workers.count = std::min(workers.count, crowd.width / crowd.places_of(test));
    total += seconds > 0 ? seconds : 0.1;
  }
  if (crowd.may_be_narrower) {
    // The driver starts contexts one by one, so each worker delays all, and xdist costs a start of Python besides.
    constexpr double seconds_a_worker = 0.3;
    constexpr double seconds_of_xdist = 1;
    const auto time_with = [&](unsigned count) {
      return count == 1 ? total
                        : seconds_of_xdist + seconds_a_worker * count + std::max(total / count, tests.begin()->first);
    };
    workers.count = std::ranges::min(std::views::iota(1U, workers.count + 1), {}, time_with);
  }
  // The other tests keep their order, which lets them share fixtures.
  for (const auto& [seconds, test] : tests) {
    if (workers.count > 1 && seconds > total / workers.count / 10) workers.longest.push_back(test);
  }
  return workers;
}

}  // namespace warpcheck
