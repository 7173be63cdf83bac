#pragma once

#include <string>
#include <string_view>

#include "model/case.hpp"
#include "reference/formula.hpp"

namespace warpcheck {

// The C++ that warpcheck writes around a case's formulas.

inline constexpr std::string_view reference_label = "reference.source";

// Returns the text that precedes the functions: the headers, and the case's `reference`.
std::string preamble_of(const Case& instance);

// Returns the name and the body of the function that computes a formula.
std::string function_name(const Case& instance, const Formula& formula);
std::string function_body(const Case& instance, const Formula& formula);

}  // namespace warpcheck
