#pragma once

#include <sqlite3.h>

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace warpcheck {

// Throws the connection's last error: InputError for a file that is no sound database, else
// HostError.
[[noreturn]] void throw_sqlite_error(sqlite3* connection);

struct SqlBlob {
  std::string_view bytes;
};

// A prepared statement. Text is bound without a copy, so it must outlive the steps.
class SqlStatement {
 public:
  SqlStatement(sqlite3* connection, std::string_view sql);
  explicit SqlStatement(sqlite3_stmt* prepared) : statement_(prepared) {}

  // Starts the statement afresh with these parameters.
  template <typename... Values>
  SqlStatement& with(const Values&... values) {
    sqlite3_reset(get());
    [[maybe_unused]] int index = 0;
    (bind(++index, values), ...);
    return *this;
  }

  // Moves to the next row; false at the end.
  bool next();

  template <typename... Values>
  void run(const Values&... values) {
    with(values...).next();
  }

  // The first column of the first row.
  template <typename... Values>
  std::optional<std::int64_t> find(const Values&... values) {
    const auto found = with(values...).next() ? maybe_integer(0) : std::nullopt;
    sqlite3_reset(get());
    return found;
  }

  void bind(int index, std::integral auto value) {
    sqlite3_bind_int64(get(), index, static_cast<sqlite3_int64>(value));
  }
  void bind(int index, double value) { sqlite3_bind_double(get(), index, value); }
  void bind(int index, std::string_view value);
  void bind(int index, SqlBlob value);
  template <typename Value>
  void bind(int index, const std::optional<Value>& value) {
    if (value) {
      bind(index, *value);
    } else {
      sqlite3_bind_null(get(), index);
    }
  }

  int type(int column) const { return sqlite3_column_type(get(), column); }
  std::int64_t integer(int column) const { return sqlite3_column_int64(get(), column); }
  double real(int column) const { return sqlite3_column_double(get(), column); }
  // Empty for NULL. Valid until the next step.
  std::string_view view(int column) const;
  std::string text(int column) const { return std::string(view(column)); }
  // A blob as hexadecimal digits, anything else as text.
  void read_text_or_hexadecimal(int column, std::string& text) const;
  std::optional<std::int64_t> maybe_integer(int column) const {
    return type(column) == SQLITE_NULL ? std::nullopt : std::optional(integer(column));
  }
  std::optional<double> maybe_real(int column) const {
    return type(column) == SQLITE_NULL ? std::nullopt : std::optional(real(column));
  }

  sqlite3_stmt* get() const { return statement_.get(); }

 private:
  struct Finalize {
    void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
  };
  std::unique_ptr<sqlite3_stmt, Finalize> statement_;
};

}  // namespace warpcheck
