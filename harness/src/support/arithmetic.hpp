#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace warpcheck {

// Evaluates integer arithmetic such as "(1000 + 255) / 256" or "2 * sm_count". Throws an InputError, without a
// position, on bad syntax, an unknown name, overflow or division by zero.
std::int64_t evaluate_arithmetic(std::string_view formula, const std::map<std::string, std::int64_t>& variables = {});

// Evaluates arithmetic on real numbers, such as "1 / sqrt(64)", and throws likewise.
long double evaluate_real_arithmetic(std::string_view formula);

}  // namespace warpcheck
