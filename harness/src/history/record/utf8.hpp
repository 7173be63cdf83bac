#pragma once

#include <string>
#include <string_view>

namespace warpcheck {

bool is_valid_utf8(std::string_view text);

// Replaces each byte that is no part of a character with U+FFFD.
std::string valid_utf8(std::string_view text);

}  // namespace warpcheck
