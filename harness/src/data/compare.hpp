#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "model/datum.hpp"

namespace warpcheck {

struct Comparison {
  std::uint64_t differing = 0;  // elements outside the tolerance
  std::uint64_t first = 0;      // the index of the first differing element
  std::uint64_t max_ulp = 0;    // over all elements, passing ones too

  // The order of merging does not change the outcome.
  void merge(const Comparison& other);
};

// Compares on the calling thread. Both spans must be aligned for the type. `first` is the index of their first element
// within the whole datum.
// `nmse` is left to ErrorSizes. With no other bound beside it, only a wrong NaN or infinity differs here.
Comparison compare(ElementType type, const Tolerance& tolerance, std::span<const std::byte> got,
                   std::span<const std::byte> expected, std::uint64_t first);

// Returns the distance between two values: ULPs for floats, units for integers. Two NaNs are 0 apart, and a NaN and a
// number are the maximum distance apart.
std::uint64_t ulp_distance(ElementType type, const std::byte* a, const std::byte* b);

// Gives every NaN the same bits, for hashing. Returns whether that changed any.
bool unify_nans(ElementType type, std::span<std::byte> elements);

}  // namespace warpcheck
