#include "suites/pytest_workers.hpp"

#include <re2/re2.h>

#include <algorithm>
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

// Each start of pytest collects the whole suite.
double seconds_to_collect(const CasePast& past) { return 0.003 * static_cast<double>(past.tests.size()); }

// Returns how many tests xdist first deals to each worker.
std::size_t first_batch(const Tests& tests, unsigned workers) {
  return std::max<std::size_t>(tests.size() / workers / 4, 2);
}

// Returns the pieces that a worker should take whole, longest first. The tests of a class share their set-up and tend
// to want the same part of the GPU: five of CuPy's took ten times as long side by side as one after another.
std::vector<PytestPiece> pieces_of(const Tests& tests, unsigned workers, const CasePast& past) {
  constexpr double longest_piece = 30;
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
      if (!taken.empty() && (taken.size() == first_batch(tests, workers) || so_far + seconds > longest_piece))
        pieces.emplace_back();
      pieces.back().first += seconds;
      pieces.back().second.push_back(test);
    }
  }
  std::ranges::sort(pieces, std::greater());
  return pieces;
}

// The tests that could overfill the GPU among so many workers, with those first that hold most of it for longest.
struct HeavyTests {
  HeavyTests(const Tests& all, unsigned workers, const CasePast& past) {
    const auto load_of = [&](const std::string& test) { return past.of(test).gpu_share * past.of(test).seconds; };
    for (const std::string& test : all)
      (past.of(test).gpu_share * workers > gpu_share_margin ? tests : others).push_back(test);
    double load = 0;
    for (const std::string& test : tests) {
      load += load_of(test);
      least_seconds = std::max({least_seconds, load, past.of(test).seconds});
    }
    std::ranges::stable_sort(tests, std::greater(), load_of);
    // Brief tests in a large suite take their chance, since second attempts would cost little more than that start.
    constexpr double least_gain = 1;
    get_own_start = !tests.empty() && seconds_of(tests, past) + least_gain > seconds_to_collect(past);
  }

  Tests tests;
  Tests others;
  double least_seconds = 0;  // however well they are packed
  bool get_own_start = false;
};

// The driver starts contexts one by one, so each worker delays all, and xdist costs a start of Python besides.
unsigned quickest_count(const Tests& tests, unsigned most, const CasePast& past) {
  constexpr double seconds_a_worker = 0.5;
  constexpr double seconds_of_python = 1;
  std::pair best{seconds_of(tests, past), 1U};
  for (unsigned count = 2; count <= most && seconds_a_worker * count < best.first; ++count) {
    const HeavyTests heavy(tests, count, past);
    const Tests& now = heavy.get_own_start ? heavy.others : tests;
    const double later = heavy.get_own_start ? seconds_of_python + seconds_to_collect(past) + heavy.least_seconds : 0;
    // Tests share the GPU's time, so the longest piece does not hide behind the others.
    const double longest = pieces_of(now, count, past).at(0).first;
    const double work = longest + (seconds_of(now, past) - longest) / count;
    best = std::min(best, {seconds_of_python + seconds_a_worker * count + work + later, count});
  }
  return best.second;
}

}  // namespace

PytestWorkers workers_for(const Tests& tests, const Crowd& crowd) {
  const CasePast& past = *crowd.past;
  const auto room_of = [&](const std::string& test) { return crowd.width / crowd.places_of(test); };
  PytestWorkers workers{room_of(std::ranges::max(tests, {}, room_of))};
  if (crowd.may_be_narrower) workers.count = quickest_count(tests, workers.count, past);
  if (workers.count == 1) return workers;

  HeavyTests heavy(tests, workers.count, past);
  if (heavy.get_own_start) workers.withheld.insert(heavy.tests.begin(), heavy.tests.end());
  // The other tests keep their order, which lets them share fixtures.
  workers.longest = pieces_of(heavy.others, workers.count, past);
  const double least = seconds_of(heavy.others, past) / workers.count / 10;
  std::erase_if(workers.longest, [&](const PytestPiece& piece) { return piece.first <= least; });
  if (heavy.get_own_start || heavy.tests.empty()) return workers;
  // The heaviest go to one worker, where they cannot meet. Only its first batch is sure to stay together.
  heavy.tests.resize(std::min(heavy.tests.size(), first_batch(tests, workers.count)));
  workers.longest.emplace(workers.longest.begin(), seconds_of(heavy.tests, past), heavy.tests);
  return workers;
}

PytestWorkers workers_for(const Session& session, const std::set<std::string>& listed) {
  const Crowd& crowd = session.crowd;
  if (crowd.width <= 1) return {crowd.width};
  Tests tests;
  const auto add = [&](const std::string& test) {
    if (!test.empty() && session.choice.wants(test)) tests.push_back(test);
  };
  std::ranges::for_each(session.choice.only.value_or(listed), add);
  if (!session.choice.only && listed.empty()) std::ranges::for_each(std::views::keys(crowd.past->tests), add);
  if (!tests.empty()) return workers_for(tests, crowd);
  const unsigned first_guess = session.choice.globs.empty() ? 4 : 1;
  return {crowd.may_be_narrower ? std::min(crowd.width, first_guess) : crowd.width};
}

}  // namespace warpcheck
