#pragma once

#include <sqlite3.h>

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace warpcheck {

// Throws the connection's last error: an InputError if the file is corrupt or not a database, and otherwise a
// HostError.
[[noreturn]] void throw_sqlite_error(sqlite3* connection);

struct SqlBlob {
  std::string_view bytes;
};

// A prepared statement. Bound text is not copied, so it must stay valid until the last call of next().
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

  // Runs the statement and returns the first column of its first row, or nothing if there is no row or the value is
  // NULL.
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
    value ? bind(index, *value) : static_cast<void>(sqlite3_bind_null(get(), index));
  }

  int type(int column) const { return sqlite3_column_type(get(), column); }
  std::int64_t integer(int column) const { return sqlite3_column_int64(get(), column); }
  double real(int column) const { return sqlite3_column_double(get(), column); }
  // Returns an empty view for NULL. The view is valid until the statement moves to another row or is reset.
  std::string_view view(int column) const;
  std::string text(int column) const { return std::string(view(column)); }
  // Reads a blob as hexadecimal digits, and any other value as text.
  void read_text_or_hexadecimal(int column, std::string& text) const;
  std::optional<std::int64_t> maybe_integer(int column) const {
    sqlite3_value* value = sqlite3_column_value(get(), column);
    return sqlite3_value_type(value) == SQLITE_NULL ? std::nullopt
                                                    : std::optional<std::int64_t>(sqlite3_value_int64(value));
  }
  std::optional<double> maybe_real(int column) const {
    sqlite3_value* value = sqlite3_column_value(get(), column);
    return sqlite3_value_type(value) == SQLITE_NULL ? std::nullopt : std::optional(sqlite3_value_double(value));
  }

  sqlite3_stmt* get() const { return statement_.get(); }

 private:
  struct Finalize {
    void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
  };
  std::unique_ptr<sqlite3_stmt, Finalize> statement_;
};

}  // namespace warpcheck
