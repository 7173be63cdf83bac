#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/lane_key.hpp"

namespace warpcheck {

struct StoredSlot : Slot {
  bool chosen = false;
  int card = 0;  // a number for `device`, which is quicker to compare
};

struct StoredEnvironment {
  std::string toolkit;
  std::string toolkit_version;
  std::string host;
  std::string device;
  std::string device_name;
  std::string cc;
  std::string driver;
  std::string kernel_driver;
  std::string driver_name;
  std::string toolkit_value;  // the version, plus the name unless it is a prefix: "12.6.85 (clang)"
};

// Positions in LaneHistory::lanes() and LaneHistory::runs().
using LaneIndex = std::uint32_t;
using RunIndex = std::uint32_t;

// One of the cards that have run a lane.
struct LaneCard {
  LaneIndex lane = 0;
  const StoredSlot* slot = nullptr;
  std::int64_t arrival = 0;  // the id of its first run
};

// A result as it is stored. The cause, the detail and the case and code hashes are ids for LaneHistory::text, or 0.
struct LaneSample : LaneCard {
  RunIndex run = 0;
  std::int64_t run_id = 0;
  Status status = Status::error;
  std::optional<double> time_ms;

  // SampleColumns::timed ends here.
  std::optional<std::int64_t> registers;
  std::optional<std::int64_t> spill_bytes;
  // SampleColumns::brief ends here.
  const StoredEnvironment* environment = nullptr;
  std::optional<std::int64_t> max_ulp;
  // SampleColumns::plotted ends here.
  std::int64_t cause = 0;
  std::int64_t case_hash = 0;
  std::int64_t code_hash = 0;
  std::int64_t detail = 0;
  std::int64_t gpus = 0;
  std::optional<std::int64_t> attempts;
  std::optional<double> duration_ms;
  std::optional<double> gpu_share;
  std::string output_hash;

  bool is_before(const LaneCard& card) const { return run_id < card.arrival; }
};

// The results of one lane in one run: one for each card, and at least one.
using Cards = std::span<const LaneSample>;

// Orders the statuses from the mildest to the gravest.
inline int gravity_of(Status status) {
  using enum Status;
  constexpr std::array order{skip, built, pass, xfail, xpass, flaky, error, fail};
  return static_cast<int>(std::ranges::find(order, status) - order.begin());
}

inline const LaneSample& gravest(Cards cards) {
  return *std::ranges::max_element(cards, {}, [](const LaneSample& card) { return gravity_of(card.status); });
}

// Says how ill a result stands in for a card's own. The card's own comes first, and then one that passed, so that a new
// card is forgiven only what failed on all the others.
inline int distance_from(const LaneCard& card, const LaneSample& other) {
  if (other.slot->card == card.slot->card) return 0;
  return is_right(other.status) ? 1 : other.status == Status::flaky ? 2 : is_steady_failure(other.status) ? 3 : 4;
}

// Follows cards from run to run, newest first, with one track each. Before a card came, the others of its model are its
// past. A card that has not been seen since another came has left, and gets no track.
template <class Track>
void follow_cards(std::vector<Track>& tracks, Cards cards, const auto& visit) {
  const bool have_left = std::ranges::any_of(tracks, [&](const LaneCard& card) { return cards[0].is_before(card); });
  for (const LaneCard& card : have_left ? Cards() : cards) {
    if (std::ranges::none_of(tracks, [&](const LaneCard& known) { return known.slot->card == card.slot->card; }))
      tracks.push_back({card});
  }
  for (Track& track : tracks) {
    const auto distance = [&](const LaneSample& sample) { return distance_from(track, sample); };
    const LaneSample& nearest = *std::ranges::min_element(cards, {}, distance);
    if (distance(nearest) == 0 || nearest.is_before(track)) visit(track, nearest);
  }
}

}  // namespace warpcheck
