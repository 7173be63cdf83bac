#include "report/query_printer.hpp"

#include "report/printable.hpp"
#include "support/errors.hpp"

namespace warpcheck {

JsonRow text_or_null(std::string_view text) { return text.empty() ? JsonRow() : JsonRow(text); }

void QueryPrinter::print(std::string_view text) const {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) throw_errno("cannot write the output");
}

void QueryPrinter::print_row(const JsonRow& row) const {
  print(row.dump(-1, ' ', false, JsonRow::error_handler_t::replace) + '\n');
}

void QueryPrinter::remark(std::string_view line) const {
  std::fprintf(wants_json() ? stderr : stdout, "%s\n", printable_line(line).c_str());
}

}  // namespace warpcheck
