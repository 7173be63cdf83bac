#pragma once

#include <string>
#include <string_view>

namespace warpcheck {

// Text that XML 1.0 allows and that a terminal will not obey: valid UTF-8, with colour codes dropped and control
// characters other than tab and newline replaced.
std::string printable(std::string_view text);

// As printable, on one line.
std::string printable_line(std::string_view text);

}  // namespace warpcheck
