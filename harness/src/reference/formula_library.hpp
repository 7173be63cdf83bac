#pragma once

#include <span>
#include <string>
#include <vector>

#include "reference/formula.hpp"
#include "reference/formula_code.hpp"
#include "toolchain/compilers.hpp"

namespace warpcheck {

// The name of the file in a product of build_formula_libraries().
inline constexpr std::string_view formula_library_file = "formulas.so";

// Storing expected values of this size costs about as much as computing them.
inline constexpr std::uint64_t least_bytes_on_demand = 64 << 20;

// Returns whether a library's values may depend on files or variables that no compiler knows of.
bool may_read_the_machine(const Blob& library);

// Whether two cases' formulas can be compiled together.
bool can_share_library(const Case& a, const Case& b);

// Returns a product for each case. Every case must have formulas and satisfy can_share_library() with the others. All
// uncached cases are compiled in one run, because the standard headers take most of the compiler's time.
std::vector<Product> build_formula_libraries(std::span<const Case* const> instances, Compilers& compilers);

// Turns the log of a failed formula library into a result's detail.
std::string formula_failure_text(const std::string& log, const Case& instance);

}  // namespace warpcheck
