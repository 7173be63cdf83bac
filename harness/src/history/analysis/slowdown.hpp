#pragma once

#include <optional>
#include <vector>

#include "history/store/lane_history.hpp"

namespace warpcheck {

// A time that is slower than a lane's standard.
struct Slowdown {
  LaneCard card;
  double standard_ms = 0;
  RunIndex standard_run = 0;  // the oldest of the runs that set it
  RunIndex last_good = 0;
  RunIndex first_bad = 0;
};

// The times of a lane's passes on the cards of its newest run. Where a card has no time in a run, the median of the
// others stands in. docs/nights.md gives the rule.
class LaneTimes {
 public:
  // Takes the runs newest first.
  void add(Cards cards);
  // Makes the older times count only for the noise.
  void end_standard() { counted_ = counted_.value_or(runs()); }
  bool has_all() const;
  // Returns whether older times could change what slowdowns() finds.
  bool needs_more(const LaneHistory& history) const;
  std::vector<Slowdown> slowdowns() const;
  // Returns whether noise explains the step from one time to the other.
  bool is_noise(double before_ms, double after_ms) const;

 private:
  struct Timing {
    double ms = 0;
    RunIndex run = 0;
    int card = 0;
  };
  struct Series : LaneCard {
    std::vector<Timing> times;
  };

  std::size_t runs() const { return cards_.empty() ? 0 : cards_[0].times.size(); }
  // The noise of such a lane includes the differences between its cards.
  bool is_rented() const { return swaps_ >= 3 && 3 * swaps_ >= steps_.size(); }
  static double least_of_newest(const Series& series);
  static bool is_slower(const Series& series, double standard_ms, double noise);
  std::optional<Slowdown> slowdown_of(const Series& series) const;

  std::vector<Series> cards_;
  std::vector<double> steps_;  // from each time to the next, as a share of the smaller
  std::size_t swaps_ = 0;      // how many of them were from one card to another
  std::optional<std::size_t> counted_;
  double noise_ = 0;
  double sure_noise_ = 0;  // older times can only raise it
};

// No lane is so steady that one time within this factor of another is a change.
inline constexpr double least_sudden_factor = 1.1;

}  // namespace warpcheck
