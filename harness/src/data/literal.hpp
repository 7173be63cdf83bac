#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "model/element_type.hpp"

namespace warpcheck {

// The bytes of one element, rounded once. Throws an InputError, without a position, if the type cannot hold it.
std::string parse_literal(ElementType type, std::string_view text);

// The shortest decimal that reads back as the same element: "1.5", "-7", "nan".
std::string decimal_text(ElementType type, const std::byte* element);

// In decimal and hex: "1.5 (0x3fc00000)".
std::string describe_element(ElementType type, const std::byte* element);

}  // namespace warpcheck
