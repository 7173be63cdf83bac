#include "suites/pytest_workers.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <ranges>

namespace warpcheck {
namespace {

using Tests = std::vector<std::string>;

double seconds_of(const Tests& tests, const CasePast& past) {
  constexpr double unknown = 0.1;
  return std::accumulate(tests.begin(), tests.end(), 0.0, [&](double sum, const std::string& test) {
    return sum + (past.of(test).seconds > 0 ? past.of(test).seconds : unknown);
  });
}

// Returns the pieces that a worker should take whole, longest first. The tests of a class share their set-up and tend
// to want the same part of the GPU: five of CuPy's took ten times as long side by side as one after another.
std::vector<PytestPiece> pieces_of(const Tests& tests, unsigned workers, const CasePast& past) {
  constexpr double longest_piece = 30;
  const std::size_t first_batch = std::max<std::size_t>(tests.size() / workers / 4, 2);  // as xdist deals them
  static const RE2 in_a_class(R"(([^\[]*\.[A-Z]\w*)\.\w+(?:\[.*)?)", RE2::Latin1);
  std::map<std::string, std::multimap<double, std::string, std::greater<>>> classes;
  for (const std::string& test : tests) {
    std::string name = test;
    RE2::FullMatch(test, in_a_class, &name);
    classes[name].emplace(seconds_of({test}, past), test);
  }
  std::vector<PytestPiece> pieces;
  for (const auto& own : std::views::values(classes)) {
    pieces.emplace_back();
    for (const auto& [seconds, test] : own) {
      const auto& [so_far, taken] = pieces.back();
      if (!taken.empty() && (taken.size() == first_batch || so_far + seconds > longest_piece)) pieces.emplace_back();
      pieces.back().first += seconds;
      pieces.back().second.push_back(test);
    }
  }
  std::ranges::sort(pieces, std::greater());
  return pieces;
}

// The driver starts contexts one by one, so each worker delays all, and xdist costs a start of Python besides.
unsigned quickest_count(const Tests& tests, unsigned most, const CasePast& past) {
  constexpr double seconds_a_worker = 0.5;
  constexpr double seconds_of_xdist = 1;
  const double total = seconds_of(tests, past);
  std::pair best{total, 1U};
  for (unsigned count = 2; count <= most && seconds_a_worker * count < best.first; ++count) {
    // Tests share the GPU's time, so the longest piece does not hide behind the others.
    const double longest = pieces_of(tests, count, past)[0].first;
    const double work = longest + (total - longest) / count;
    best = std::min(best, {seconds_of_xdist + seconds_a_worker * count + work, count});
  }
  return best.second;
}

}  // namespace

PytestWorkers workers_for(const Session& session, const std::set<std::string>& listed) {
  const Crowd& crowd = session.crowd;
  if (crowd.width <= 1) return {crowd.width};
  const auto room_of = [&](const std::string& test) { return crowd.width / crowd.places_of(test); };
  std::map<unsigned, Tests, std::greater<>> by_room;
  const auto add = [&](const std::string& test) {
    if (!test.empty() && session.choice.wants(test)) by_room[std::bit_floor(room_of(test))].push_back(test);
  };
  std::ranges::for_each(session.choice.only.value_or(listed), add);
  if (!session.choice.only && listed.empty()) std::ranges::for_each(std::views::keys(crowd.past->tests), add);
  if (by_room.empty()) {
    const unsigned first_guess = session.choice.globs.empty() ? 4 : 1;
    return {crowd.may_be_narrower ? std::min(crowd.width, first_guess) : crowd.width};
  }

  const Tests tests = std::move(by_room.extract(by_room.begin()).mapped());
  PytestWorkers workers{room_of(std::ranges::min(tests, {}, room_of))};
  for (const auto& heavier : by_room) workers.withheld.insert(heavier.second.begin(), heavier.second.end());
  if (crowd.may_be_narrower) workers.count = quickest_count(tests, workers.count, *crowd.past);
  // The other tests keep their order, which lets them share fixtures.
  workers.longest = pieces_of(tests, workers.count, *crowd.past);
  const double least = seconds_of(tests, *crowd.past) / workers.count / 10;
  std::erase_if(workers.longest, [&](const PytestPiece& piece) { return piece.first <= least; });
  return workers;
}

}  // namespace warpcheck
