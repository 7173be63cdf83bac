// Shuffles, votes, matches and reductions within a warp.
#pragma once

#include "thread.hpp"

namespace warpcheck {

// A shuffle reads this value from a lane that does not take part. CUDA leaves the value undefined, and zero would hide
// the bug in a sum.
inline constexpr std::uint64_t absent_lane_value = 0x7ffd'a5a5'7fda'5a5b;

inline unsigned lane_in_warp() { return rank_in_block() % warp_lanes; }

template <class Visit>
void each_lane(unsigned lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) {
    visit(__builtin_ctz(lanes));
  }
}

template <class T>
std::uint64_t to_lane_bits(T value) {
  static_assert(sizeof(T) <= sizeof(std::uint64_t));
  std::uint64_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  return bits;
}

template <class T>
T from_lane_bits(std::uint64_t bits) {
  T value;
  __builtin_memcpy(&value, &bits, sizeof value);
  return value;
}

inline std::uint64_t meet_warp(SourceLine at, unsigned mask, CombineLanes combine, std::uint64_t value,
                               unsigned source = 0) {
  const Suspension suspension;
  return cpu_services->meet_warp(rank_in_block(), at, mask, combine, {value, 0, source});
}

inline void combine_nothing(Lane*, unsigned) {}

inline void combine_shuffle(Lane* lanes, unsigned present) {
  each_lane(present, [=](int lane) {
    const unsigned source = lanes[lane].source;
    lanes[lane].result = present >> source & 1 ? lanes[source].value : absent_lane_value;
  });
}

inline void combine_ballot(Lane* lanes, unsigned present) {
  std::uint64_t yes = 0;
  each_lane(present, [&](int lane) { yes |= lanes[lane].value << lane; });
  each_lane(present, [=](int lane) { lanes[lane].result = yes; });
}

inline void combine_match(Lane* lanes, unsigned present) {
  each_lane(present, [=](int lane) {
    each_lane(present, [=](int other) {
      lanes[lane].result |= std::uint64_t{lanes[other].value == lanes[lane].value} << other;
    });
  });
}

// Gives each lane the mask `present` if all the lanes hold the same value, and 0 otherwise.
inline void combine_unanimous(Lane* lanes, unsigned present) {
  combine_match(lanes, present);
  each_lane(present, [=](int lane) { lanes[lane].result *= lanes[lane].result == present; });
}

enum class LaneFold : std::uint8_t { sum, least, greatest, all_bits, any_bits, odd_bits };

template <LaneFold Fold, class T>
void combine_fold(Lane* lanes, unsigned present) {
  T total = lanes[__builtin_ctz(present)].value;
  each_lane(present & (present - 1), [&](int lane) {
    const T value = lanes[lane].value;
    total = Fold == LaneFold::sum        ? total + value
            : Fold == LaneFold::least    ? (value < total ? value : total)
            : Fold == LaneFold::greatest ? (value > total ? value : total)
            : Fold == LaneFold::all_bits ? total & value
            : Fold == LaneFold::any_bits ? total | value
                                         : total ^ value;
  });
  each_lane(present, [=](int lane) { lanes[lane].result = total; });
}

// CUDA has no overloads for small integers, so they are promoted.
template <class T>
using Shuffled = std::conditional_t<std::is_integral_v<T> && sizeof(T) < sizeof(int), int, T>;

// Returns the `value` of lane `source`. If that lane lies past the end of the caller's segment of `width` lanes, the
// caller gets its own value back.
template <class T>
Shuffled<T> shuffle_from(SourceLine at, unsigned mask, T value, unsigned source, int width) {
  const unsigned last = (lane_in_warp() | (width - 1)) % warp_lanes;
  return from_lane_bits<Shuffled<T>>(
      meet_warp(at, mask, combine_shuffle, to_lane_bits<Shuffled<T>>(value), source > last ? lane_in_warp() : source));
}

}  // namespace warpcheck

inline void __syncwarp(unsigned mask = ~0U, WARPCHECK_CALLER) {
  warpcheck::meet_warp(at, mask, warpcheck::combine_nothing, 0);
}

inline unsigned __activemask(WARPCHECK_CALLER) {
  const warpcheck::Suspension suspension;
  return warpcheck::cpu_services->active_lanes(warpcheck::rank_in_block(), at);
}

template <class T>
auto __shfl_sync(unsigned mask, T value, int source, int width = warpSize, WARPCHECK_CALLER) {
  const unsigned first = warpcheck::lane_in_warp() & -width;
  return warpcheck::shuffle_from(at, mask, value, first | (source & (width - 1)), width);
}

template <class T>
auto __shfl_up_sync(unsigned mask, T value, unsigned by, int width = warpSize, WARPCHECK_CALLER) {
  const unsigned lane = warpcheck::lane_in_warp();
  by %= warpSize;
  return warpcheck::shuffle_from(at, mask, value, by > lane % width ? lane : lane - by, width);
}

template <class T>
auto __shfl_down_sync(unsigned mask, T value, unsigned by, int width = warpSize, WARPCHECK_CALLER) {
  return warpcheck::shuffle_from(at, mask, value, warpcheck::lane_in_warp() + by % warpSize, width);
}

template <class T>
auto __shfl_xor_sync(unsigned mask, T value, int flip, int width = warpSize, WARPCHECK_CALLER) {
  const unsigned source = (warpcheck::lane_in_warp() ^ flip) % warpSize;
  return warpcheck::shuffle_from(at, mask, value, source, width);
}

inline unsigned __ballot_sync(unsigned mask, int vote, WARPCHECK_CALLER) {
  return warpcheck::meet_warp(at, mask, warpcheck::combine_ballot, vote != 0);
}

inline int __any_sync(unsigned mask, int vote, WARPCHECK_CALLER) { return __ballot_sync(mask, vote, at) != 0; }

inline int __all_sync(unsigned mask, int vote, WARPCHECK_CALLER) { return __ballot_sync(mask, !vote, at) == 0; }

inline int __uni_sync(unsigned mask, int vote, WARPCHECK_CALLER) {
  return warpcheck::meet_warp(at, mask, warpcheck::combine_unanimous, vote != 0) != 0;
}

template <class T>
unsigned __match_any_sync(unsigned mask, T value, WARPCHECK_CALLER) {
  return warpcheck::meet_warp(at, mask, warpcheck::combine_match, warpcheck::to_lane_bits(value));
}

template <class T>
unsigned __match_all_sync(unsigned mask, T value, int* same, WARPCHECK_CALLER) {
  const unsigned lanes = warpcheck::meet_warp(at, mask, warpcheck::combine_unanimous, warpcheck::to_lane_bits(value));
  *same = lanes != 0;
  return lanes;
}

#define WARPCHECK_REDUCTION(name, fold, T)                                                               \
  inline T name(unsigned mask, T value, WARPCHECK_CALLER) {                                              \
    return warpcheck::meet_warp(at, mask, warpcheck::combine_fold<warpcheck::LaneFold::fold, T>, value); \
  }

WARPCHECK_REDUCTION(__reduce_add_sync, sum, int)
WARPCHECK_REDUCTION(__reduce_add_sync, sum, unsigned)
WARPCHECK_REDUCTION(__reduce_min_sync, least, int)
WARPCHECK_REDUCTION(__reduce_min_sync, least, unsigned)
WARPCHECK_REDUCTION(__reduce_max_sync, greatest, int)
WARPCHECK_REDUCTION(__reduce_max_sync, greatest, unsigned)
WARPCHECK_REDUCTION(__reduce_and_sync, all_bits, unsigned)
WARPCHECK_REDUCTION(__reduce_or_sync, any_bits, unsigned)
WARPCHECK_REDUCTION(__reduce_xor_sync, odd_bits, unsigned)
#undef WARPCHECK_REDUCTION
