#pragma once

#include <optional>
#include <string_view>

namespace warpcheck {

struct Number {
  // An inexact value is rounded to odd (to the neighbour whose last bit is 1). Converting it to a narrower type then
  // gives the same result as rounding the true value once.
  long double value = 0;
  bool exact = true;
  bool float_suffix = false;

  bool is_whole() const;
};

// Reads a number as C++, YAML or Python spell it, in any locale: -7, 0xff, 0b11, 1_000, 1e6, 1.5f, 0x1p-3, .inf, nan.
// Throws an InputError, without a position, for text that could mean two numbers, such as 010 or 1,5.
std::optional<Number> read_number(std::string_view text);

}  // namespace warpcheck
