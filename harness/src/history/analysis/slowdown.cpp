#include "history/analysis/slowdown.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

namespace warpcheck {
namespace {

constexpr std::size_t steady_runs = 5;
constexpr std::size_t lasting_runs = 3;
constexpr std::size_t most_noise_runs = 30;
constexpr std::size_t fewest_sure_steps = 20;
constexpr double least_lasting_factor = 1.02;
constexpr double factor_of_unknown_noise = 1.25;
constexpr double factor_between_cards = 1.08;
// A launch costs one card up to this much more than another, and varies as much by itself.
constexpr double launch_noise_ms = 0.002;

double limit_of(double ms, double factor) { return std::max(ms * factor, ms + launch_noise_ms); }
double lasting_factor(double noise) { return std::max(least_lasting_factor, 1 + 3 * noise); }
double sudden_factor(double noise) { return std::max(least_sudden_factor, 1 + 5 * noise); }

double step_between(double a, double b) { return std::max(a, b) / std::min(a, b) - 1; }

// The upper quartile of the steps is moved neither by one large step nor by a creep, which are to be found.
double noise_of(std::vector<double>& steps) {
  const auto quartile = steps.begin() + (std::ssize(steps) - 1) * 3 / 4;
  std::ranges::nth_element(steps, quartile);
  return *quartile;
}

bool has_time(const LaneSample& sample) { return is_right(sample.status) && sample.time_ms > 0; }

}  // namespace

void LaneTimes::add(Cards cards) {
  const auto timing_of = [](const LaneSample& sample) {
    return Timing{*sample.time_ms, sample.run, sample.slot->card};
  };
  for (const LaneSample& sample : cards_.empty() ? cards : Cards()) {
    if (has_time(sample)) cards_.emplace_back(Series{sample}).times.reserve(2 * steady_runs);
  }
  const bool measures_noise = runs() < most_noise_runs;
  std::vector<Timing> others;
  for (Series& series : cards_) {
    const auto own =
        std::ranges::find(cards, series.slot->card, [](const LaneSample& card) { return card.slot->card; });
    const bool has_own = own != cards.end() && has_time(*own);
    if (!has_own && others.empty()) {
      for (const LaneSample& sample : cards) {
        if (has_time(sample)) others.push_back(timing_of(sample));
      }
      if (others.empty()) return;
      std::ranges::sort(others, {}, &Timing::ms);
    }
    const Timing older = has_own ? timing_of(*own) : others[others.size() / 2];
    if (measures_noise && !series.times.empty()) {
      const Timing& newer = series.times.back();
      steps_.push_back(step_between(older.ms, newer.ms));
      swaps_ += older.card != newer.card ? 1 : 0;
    }
    series.times.push_back(older);
  }
  if (!measures_noise || runs() <= steady_runs) return;
  noise_ = std::max(sure_noise_, noise_of(steps_));
  if (steps_.size() >= fewest_sure_steps) sure_noise_ = noise_;
}

bool LaneTimes::has_all() const { return counted_ && runs() >= most_noise_runs; }

bool LaneTimes::is_noise(double before_ms, double after_ms) const {
  const auto [less, more] = std::minmax(before_ms, after_ms);
  return more <= limit_of(less, runs() <= steady_runs ? factor_of_unknown_noise : sudden_factor(noise_));
}

double LaneTimes::least_of_newest(const Series& series) {
  return std::ranges::min(std::span(series.times).first(std::min(series.times.size(), lasting_runs)), {}, &Timing::ms)
      .ms;
}

bool LaneTimes::is_slower(const Series& series, double standard_ms, double noise) {
  return series.times[0].ms > limit_of(standard_ms, sudden_factor(noise)) ||
         least_of_newest(series) > limit_of(standard_ms, lasting_factor(noise));
}

// No standard is below the least time that was ever stored.
bool LaneTimes::needs_more(const LaneHistory& history) const {
  const double allowance = runs() > steady_runs && swaps_ == 0 ? factor_between_cards : 1;
  return runs() > most_noise_runs || std::ranges::any_of(cards_, [&](const Series& series) {
           const double least = history.lanes()[series.lane].bounds.least_time.value_or(0);
           if (least_of_newest(series) > least * factor_of_unknown_noise) return true;
           if (!is_slower(series, least, sure_noise_)) return false;
           if (is_slower(series, least * allowance, sure_noise_)) return true;
           return std::ranges::any_of(history.pieces_of(series.lane), [&](const LaneHistory::Piece& piece) {
             return piece.slot->card == series.slot->card && piece.least_time &&
                    is_slower(series, *piece.least_time, sure_noise_);
           });
         });
}

std::optional<Slowdown> LaneTimes::slowdown_of(const Series& series) const {
  const auto times = std::span(series.times).first(counted_.value_or(runs()));
  Slowdown found{series};
  double bar = std::numeric_limits<double>::infinity();
  const auto consider = [&](double ms, double allowance, RunIndex oldest) {
    if (ms * allowance >= bar) return;
    bar = ms * allowance;
    found.standard_ms = ms;
    found.standard_run = oldest;
  };
  for (std::size_t first = 1; first + steady_runs <= times.size(); ++first) {
    const auto window = std::span(times).subspan(first, steady_runs);
    if (std::ranges::count_if(window, [&](const Timing& time) { return time.ms >= bar; }) > 1) continue;
    std::array<Timing, steady_runs> steady;
    std::ranges::partial_sort_copy(window, steady, std::greater(), &Timing::ms, &Timing::ms);
    const bool is_own = std::ranges::count(steady, series.slot->card, &Timing::card) == steady_runs;
    consider(steady[1].ms, is_own || is_rented() ? 1 : factor_between_cards, times[first + steady_runs - 1].run);
  }
  // Or else a slowdown in a lane's first runs would become its standard. An accepted time is no first guess.
  const Timing& first = times.back();
  const bool is_exact = counted_ && runs() > steady_runs && (first.card == series.slot->card || is_rented());
  consider(first.ms, is_exact ? 1 : factor_of_unknown_noise / least_sudden_factor, first.run);

  // A large slowdown must not hide behind the noise that it has brought itself.
  double noise = noise_;
  const auto before =
      std::ranges::find_if(series.times, [&](const Timing& time) { return time.ms <= bar * factor_of_unknown_noise; });
  if (std::cmp_greater_equal(before - series.times.begin(), lasting_runs)) {
    std::vector<double> steps{0};
    for (auto time = before; time + 1 < series.times.end() && steps.size() < most_noise_runs; ++time)
      steps.push_back(step_between(time[0].ms, time[1].ms));
    noise = std::min(noise, noise_of(steps));
  }
  if (!is_slower(series, bar, noise)) return std::nullopt;

  const auto good = std::ranges::find_if(times.begin() + 1, times.end() - 1, [&](const Timing& time) {
    return time.ms <= limit_of(bar, lasting_factor(noise));
  });
  found.last_good = good->run;
  found.first_bad = (good - 1)->run;
  return found;
}

std::vector<Slowdown> LaneTimes::slowdowns() const {
  std::vector<Slowdown> found;
  for (const Series& series : cards_) {
    if (const auto slowdown = slowdown_of(series)) found.push_back(*slowdown);
  }
  return found;
}

}  // namespace warpcheck
