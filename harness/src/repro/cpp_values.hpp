#pragma once

#include <string>
#include <string_view>

#include "model/datum.hpp"

namespace warpcheck {

// One element as C++ source. A value with no exact plain literal, such as a NaN or a __half, is written as its bits.
struct CppValue {
  std::string type;
  std::string literal;
};

CppValue cpp_value(ElementType type, std::string_view element);

// Returns the C++ element type of the std::vector in which a reproducer holds such values.
std::string_view vector_element(ElementType type);

// Returns a C++ expression for a std::vector of the source's values, or an empty string if there are so many values
// that they belong in a file.
std::string cpp_vector(const Datum& datum, const ValueSource& source);

}  // namespace warpcheck
