#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace warpcheck {

// Parses an RFC 3339 time. A time with no offset is UTC, and fractions of a second are dropped.
std::optional<std::chrono::sys_seconds> parse_timestamp(std::string_view text);

// Returns a time such as "2026-03-01T02:00:00Z". Sorting such text sorts by time.
std::string timestamp_text(std::chrono::sys_seconds time);

}  // namespace warpcheck
