#pragma once

#include <string>
#include <string_view>

namespace warpcheck {

bool is_valid_utf8(std::string_view text);

// Replaces each byte that is not part of a valid UTF-8 character with U+FFFD.
std::string valid_utf8(std::string_view text);

}  // namespace warpcheck
