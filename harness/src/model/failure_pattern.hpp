#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace warpcheck {

// Returns what tells one failure of a test from another: the first words of its detail, its numbers and a digest. A `*`
// stands for what changes by itself, such as an address or a time, and a count of wrong elements becomes a bound.
std::string failure_pattern(std::string_view detail);

// Returns the narrowest pattern that covers both, or nothing if they differ in more than their numbers.
std::optional<std::string> common_pattern(const std::string& a, const std::string& b);

inline bool fits_pattern(std::string_view detail, const std::string& pattern) {
  return pattern.empty() || common_pattern(pattern, failure_pattern(detail)) == pattern;
}

}  // namespace warpcheck
