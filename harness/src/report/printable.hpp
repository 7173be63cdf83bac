#pragma once

#include <string>
#include <string_view>

namespace warpcheck {

// Makes text safe for XML 1.0 and for a terminal. The result is valid UTF-8, with colour codes dropped and control
// characters other than tab and newline replaced.
std::string printable(std::string_view text);

// Works like printable, and also replaces newlines and tabs with spaces.
std::string printable_line(std::string_view text);

}  // namespace warpcheck
