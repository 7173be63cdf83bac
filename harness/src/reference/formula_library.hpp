#pragma once

#include <span>
#include <string>
#include <vector>

#include "reference/formula.hpp"
#include "toolchain/compilers.hpp"

namespace warpcheck {

// The file of its product.
inline constexpr std::string_view formula_library_file = "formulas.so";

// The function of that library that computes a formula.
std::string function_name(const Case& instance, const Formula& formula);

// Whether two cases' formulas can be compiled together.
bool can_share_library(const Case& a, const Case& b);

// A product for each case; each must have formulas, and be able to share with the others. Most of a compiler's time
// goes to the standard headers, so all that are not cached go through one run.
std::vector<Product> build_formula_libraries(std::span<const Case* const> instances, Compilers& compilers);

// A failed product's log as a result's detail.
std::string formula_failure_text(const std::string& log, const Case& instance);

}  // namespace warpcheck
