#include "report/sql_output.hpp"

#include "report/text_table.hpp"

namespace warpcheck {
namespace {

std::string column_text(const SqlStatement& row, int column) {
  std::string text;
  row.read_text_or_hexadecimal(column, text);
  return text;
}

JsonRow column_json(const SqlStatement& row, int column) {
  switch (row.type(column)) {
    case SQLITE_NULL: return {};
    case SQLITE_INTEGER: return row.integer(column);
    case SQLITE_FLOAT: return row.real(column);
    default: return column_text(row, column);
  }
}

}  // namespace

void print_query(const QueryPrinter& out, UserQuery& query) {
  const std::vector<std::string> names = query.column_names();
  const auto columns = static_cast<int>(names.size());
  if (out.wants_json()) {
    while (query.next()) {
      auto row = JsonRow::object();
      for (int column = 0; column < columns; ++column) row[names[column]] = column_json(query.row(), column);
      out.print_row(row);
    }
    return;
  }
  // A long result is aligned and printed one page at a time, to limit memory use.
  constexpr std::size_t rows_a_page = 10'000;
  TextTable table(names);
  for (std::size_t rows = 1; query.next(); ++rows) {
    std::vector<TextTable::Cell> cells;
    cells.reserve(names.size());
    for (int column = 0; column < columns; ++column) cells.emplace_back(column_text(query.row(), column));
    table.add(std::move(cells));
    if (rows % rows_a_page == 0) out.print(std::exchange(table, TextTable()).text(out.style(), TextTable::Blank::show));
  }
  out.print(table.text(out.style(), TextTable::Blank::show));
}

}  // namespace warpcheck
