#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace warpcheck {

// Reads an RFC 3339 time with any offset; one with no offset is UTC. Fractions of a second are dropped.
std::optional<std::chrono::sys_seconds> parse_timestamp(std::string_view text);

// "2026-03-01T02:00:00Z", which sorts as text.
std::string timestamp_text(std::chrono::sys_seconds time);

}  // namespace warpcheck
