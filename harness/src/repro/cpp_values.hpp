#pragma once

#include <string>
#include <string_view>

#include "model/datum.hpp"

namespace warpcheck {

// One element as C++. What no plain literal holds exactly, such as a NaN or a __half, is written as its bits.
struct CppValue {
  std::string type;
  std::string literal;
};

CppValue cpp_value(ElementType type, std::string_view element);

// The type of a reproducer's std::vector of these elements.
std::string_view vector_element(ElementType type);

// A C++ expression for a std::vector of the source's values. It is empty if they are too many to read, and belong in
// a file.
std::string cpp_vector(const Datum& datum, const ValueSource& source);

}  // namespace warpcheck
