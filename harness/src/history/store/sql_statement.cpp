#include "history/store/sql_statement.hpp"

#include <boost/algorithm/hex.hpp>
#include <fmt/format.h>

#include "support/errors.hpp"

namespace warpcheck {

void throw_sqlite_error(sqlite3* connection) {
  const auto message = fmt::format("{}: {}", sqlite3_db_filename(connection, "main"), sqlite3_errmsg(connection));
  const int code = sqlite3_errcode(connection);
  if (code == SQLITE_NOTADB || code == SQLITE_CORRUPT) throw InputError(message);
  throw HostError(message);
}

SqlStatement::SqlStatement(sqlite3* connection, std::string_view sql) {
  sqlite3_stmt* prepared = nullptr;
  if (sqlite3_prepare_v2(connection, sql.data(), static_cast<int>(sql.size()), &prepared, nullptr) != SQLITE_OK) {
    throw_sqlite_error(connection);
  }
  statement_.reset(prepared);
}

bool SqlStatement::next() {
  const int code = sqlite3_step(get());
  if (code != SQLITE_ROW && code != SQLITE_DONE) throw_sqlite_error(sqlite3_db_handle(get()));
  return code == SQLITE_ROW;
}

void SqlStatement::bind(int index, std::string_view value) {
  // An empty string_view may have a null data pointer, which SQLite would bind as NULL.
  sqlite3_bind_text64(get(), index, value.empty() ? "" : value.data(), value.size(), SQLITE_STATIC, SQLITE_UTF8);
}

void SqlStatement::bind(int index, SqlBlob value) {
  sqlite3_bind_blob64(get(), index, value.bytes.data(), value.bytes.size(), SQLITE_STATIC);
}

std::string_view SqlStatement::view(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(get(), column));
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(get(), column))};
}

void SqlStatement::read_text_or_hexadecimal(int column, std::string& text) const {
  const bool is_blob = type(column) == SQLITE_BLOB;
  text = view(column);
  if (is_blob) text = boost::algorithm::hex_lower(text);
}

}  // namespace warpcheck
