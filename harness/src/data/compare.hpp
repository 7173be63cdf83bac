#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "model/datum.hpp"

namespace warpcheck {

struct Comparison {
  std::uint64_t differing = 0;  // elements outside the tolerance
  std::uint64_t first = 0;      // the lowest index among them
  std::uint64_t worst = 0;      // the one with the greatest ulp_distance, the lowest if several
  std::uint64_t worst_ulp = 0;
  std::uint64_t max_ulp = 0;  // over all elements, passing ones too

  // The order of merging does not change the outcome.
  void merge(const Comparison& other);
};

// Compares on this thread. `first` is the index of the spans' first element; they are aligned for the type.
Comparison compare(ElementType type, const Tolerance& tolerance, std::span<const std::byte> got,
                   std::span<const std::byte> expected, std::uint64_t first);

// Steps between two values of the type. Two NaNs are 0 apart; a NaN and a number are as far apart as can be.
std::uint64_t ulp_distance(ElementType type, const std::byte* a, const std::byte* b);

// Gives every NaN the same bits, for hashing.
void unify_nans(ElementType type, std::span<std::byte> elements);

}  // namespace warpcheck
