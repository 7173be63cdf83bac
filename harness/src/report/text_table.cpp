#include "report/text_table.hpp"

#include <algorithm>

#include "report/printable.hpp"

namespace warpcheck {
namespace {

std::size_t characters_in(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace

TextTable::Cell::Cell(std::string_view words, std::optional<Status> status)
    : text(printable_line(words)), colour(status) {}

TextTable::TextTable(const std::vector<std::string>& headings) : has_headings_(!headings.empty()) {
  if (has_headings_) rows_.emplace_back(headings.begin(), headings.end());
}

std::string TextTable::text(const Style& style, Blank blank) const {
  // One long cell should not push every row off the screen.
  constexpr std::size_t widest = 60;
  std::vector<std::size_t> widths;
  std::vector<bool> shown;
  for (const auto& row : rows_) {
    widths.resize(std::max(widths.size(), row.size()));
    shown.resize(widths.size(), blank == Blank::show);
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], std::min(characters_in(row[i].text), widest));
      if (!row[i].text.empty() && !(has_headings_ && &row == rows_.data())) shown[i] = true;
    }
  }
  std::string text;
  for (const auto& row : rows_) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (!shown[i]) continue;
      line += row[i].colour ? style.in_colour_of(*row[i].colour, row[i].text) : row[i].text;
      line.append(2 + widths[i] - std::min(characters_in(row[i].text), widths[i]), ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text += (has_headings_ && &row == rows_.data() ? style.dim(line) : line) + '\n';
  }
  return text;
}

}  // namespace warpcheck
