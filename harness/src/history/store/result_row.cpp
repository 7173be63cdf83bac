#include "history/store/result_row.hpp"

namespace warpcheck {
namespace {

struct ColumnReader {
  const SqlStatement& row;
  int column;

  void operator()(std::string& text) const { text = row.view(column); }
  void operator()(Status& status) const { status = status_named(row.view(column)).value_or(Status::error); }
  void operator()(Cause& cause) const { cause = cause_named(row.view(column)).value_or(Cause::none); }
  void operator()(std::optional<std::int64_t>& number) const { number = row.maybe_integer(column); }
  void operator()(std::optional<double>& number) const { number = row.maybe_real(column); }
};

}  // namespace

void read_result_row(const SqlStatement& row, Result& result) {
  int column = 0;
  for (const ResultField& field : result_columns) {
    std::visit([&](auto member) { ColumnReader{row, column++}(result.*member); }, field.member);
  }
}

}  // namespace warpcheck
