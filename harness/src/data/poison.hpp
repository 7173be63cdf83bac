#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "model/datum.hpp"

namespace warpcheck {

// What fills the memory that a kernel must not read. No single value would do: a number vanishes in `0 * x`, a NaN
// loses every comparison, and any value may be the right answer. Passes take the poisons in this order.
enum class Poison { nan, highest, lowest, of_other_type, of_third_type };

// Three poisons cover the extremes of a known type. Memory that may hold any type needs all five: that is scratch
// memory, and a buffer of bytes or structs or one that nothing checks.
constexpr std::size_t poisons_for_one_type = 3;
constexpr std::size_t poisons_for_any_type = 5;
bool may_hold_any_type(const Datum& datum);

// These return the word that is repeated through memory of this type, and through scratch memory. The NaN of a type is
// a signalling one if it can be, because all arithmetic changes that. An integer type has an odd pattern instead.
std::uint32_t poison_word(ElementType type, Poison poison);
std::uint32_t scratch_poison_word(Poison poison);

// The guards of inputs take the two extremes in the other order, so that a stray copy into another guard changes it.
Poison poison_of_guards(const Datum& buffer, Poison poison);

void fill_with_word(std::uint32_t word, std::span<std::byte> into);
// Turns each floating-point element into such a NaN, and changes no more bits than that takes.
void make_signalling_nans(ElementType type, std::span<std::byte> elements);

}  // namespace warpcheck
