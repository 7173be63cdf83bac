#include "report/markdown.hpp"

#include <fmt/format.h>

#include "report/printable.hpp"
#include "support/text.hpp"

namespace warpcheck {

std::string code_span(std::string_view text) {
  const std::string line = printable_line(shorten(text, 400));
  if (line.empty()) return "";
  std::string fence = "`";
  while (contains(line, fence)) fence += '`';
  return fence.size() == 1 ? fence + line + fence : fmt::format("{0} {1} {0}", fence, line);
}

// Escapes `|`, because Markdown splits a table row into cells before it reads code spans. A backslash that already
// precedes a `|` would cancel the escape, so a space is put between them.
std::string table_cell(std::string_view text) {
  return replace_all(code_span(replace_all(std::string(text), "\\|", "\\ |")), "|", "\\|");
}

}  // namespace warpcheck
