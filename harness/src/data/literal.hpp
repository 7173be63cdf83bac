#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "model/element_type.hpp"

namespace warpcheck {

// Returns the bytes of the element that the text denotes, rounded only once. Throws an InputError, without a position,
// if the text is not a number that the type can hold.
std::string parse_literal(ElementType type, std::string_view text);

// Like parse_literal(), but also takes arithmetic: on real numbers for a floating type, and on integers otherwise.
std::string parse_value(ElementType type, std::string_view text);

// Returns the shortest decimal that reads back as the same element: "1.5", "-7", "nan".
std::string decimal_text(ElementType type, const std::byte* element);

// Returns the element in decimal and in hex: "1.5 (0x3fc00000)".
std::string describe_element(ElementType type, const std::byte* element);

}  // namespace warpcheck
