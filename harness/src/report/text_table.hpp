#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/style.hpp"

namespace warpcheck {

// A table whose columns are padded to their widest cell. Each cell's text is passed through printable_line.
class TextTable {
 public:
  struct Cell {
    Cell(std::string_view words, std::optional<Status> status = std::nullopt);
    Cell(const std::string& words) : Cell(std::string_view(words)) {}
    Cell(const char* words) : Cell(std::string_view(words)) {}

    std::string text;
    std::optional<Status> colour;
  };

  explicit TextTable(const std::vector<std::string>& headings = {});

  void add(std::vector<Cell> row) { rows_.push_back(std::move(row)); }
  // With `Blank::hide`, a column whose cells are all empty is left out, even if it has a heading.
  enum class Blank { hide, show };
  std::string text(const Style& style, Blank blank = Blank::hide) const;

 private:
  bool has_headings_;
  std::vector<std::vector<Cell>> rows_;
};

}  // namespace warpcheck
