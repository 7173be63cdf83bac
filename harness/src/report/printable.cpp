#include "report/printable.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "support/utf8.hpp"

namespace warpcheck {

std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return (c >= ' ' && c <= '~') || c == '\n'; })) return std::string(text);
  static const RE2 dropped(R"(\x1b\[[0-9;]*[mK]|\r)");
  static const RE2 forbidden(R"([\x00-\x08\x0b-\x1f\x7f-\x9f\x{fffe}\x{ffff}])");
  std::string clean = valid_utf8(text);
  RE2::GlobalReplace(&clean, dropped, "");
  RE2::GlobalReplace(&clean, forbidden, "\uFFFD");
  return clean;
}

std::string printable_line(std::string_view text) {
  std::string line = printable(text);
  std::ranges::replace_if(line, [](char c) { return c == '\n' || c == '\t'; }, ' ');
  return line;
}

}  // namespace warpcheck
