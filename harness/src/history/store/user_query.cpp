#include "history/store/user_query.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/embedded.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "support/version.hpp"

namespace warpcheck {
namespace {

constexpr std::string_view saved_query_folder = "results-schema/queries/";

int allow_only_reading(void* /*context*/, int action, const char* name, const char* /*argument*/,
                       const char* /*database*/, const char* /*view*/) {
  constexpr std::array reading{SQLITE_SELECT, SQLITE_READ, SQLITE_FUNCTION, SQLITE_RECURSIVE};
  constexpr auto describing =
      std::to_array<std::string_view>({"table_info", "table_list", "integrity_check", "quick_check"});
  if (action == SQLITE_PRAGMA) return std::ranges::count(describing, name) > 0 ? SQLITE_OK : SQLITE_DENY;
  // SQLite itself requests this update on the first use of json_each and similar functions. prepare_user_query still
  // refuses a user's own UPDATE.
  if (action == SQLITE_UPDATE && std::string_view(name) == "sqlite_master") return SQLITE_OK;
  return std::ranges::count(reading, action) > 0 ? SQLITE_OK : SQLITE_DENY;
}

int collate_as_versions(void* /*context*/, int size_a, const void* a, int size_b, const void* b) {
  const auto text = [](const void* bytes, int size) { return std::string_view(static_cast<const char*>(bytes), size); };
  const auto order = compare_versions(text(a, size_a), text(b, size_b));
  return std::is_lt(order) ? -1 : std::is_gt(order) ? 1 : 0;
}

[[noreturn]] void refuse_writing() { throw InputError("sql: the history can only be read, with SELECT"); }

[[noreturn]] void throw_query_error(sqlite3* connection) {
  const int code = sqlite3_errcode(connection);
  if (code == SQLITE_AUTH || code == SQLITE_READONLY) refuse_writing();
  if (code == SQLITE_ERROR || code == SQLITE_TOOBIG || code == SQLITE_MISMATCH) {
    throw InputError(fmt::format("sql: {}", sqlite3_errmsg(connection)));
  }
  throw_sqlite_error(connection);
}

// Moves `sql` past the statement. The statement is null if only comments and white space were left.
SqlStatement take_statement(sqlite3* connection, const char*& sql) {
  sqlite3_stmt* prepared = nullptr;
  if (sqlite3_prepare_v2(connection, sql, -1, &prepared, &sql) != SQLITE_OK) throw_query_error(connection);
  return SqlStatement(prepared);
}

std::string expand_saved_query(const std::string& sql) {
  const auto names = saved_query_names();
  if (std::ranges::count(names, sql) > 0)
    return std::string(embedded_file(fmt::format("{}{}.sql", saved_query_folder, sql)));
  if (sql.find_first_of(" \t\r\n(*;") != std::string::npos) return sql;
  throw InputError(fmt::format("sql: '{}' is neither a SELECT nor a saved query ({})", sql, join(names, ", ")));
}

SqlStatement prepare_user_query(sqlite3* connection, const std::string& sql) {
  sqlite3_set_authorizer(connection, allow_only_reading, nullptr);
  sqlite3_create_collation(connection, "version", SQLITE_UTF8, nullptr, collate_as_versions);
  const char* rest = sql.c_str();
  SqlStatement statement = take_statement(connection, rest);
  if (statement.get() == nullptr) throw InputError("sql: the query is empty");
  if (sqlite3_stmt_readonly(statement.get()) == 0) refuse_writing();
  if (take_statement(connection, rest).get() != nullptr) throw InputError("sql: give one statement at a time");
  return statement;
}

}  // namespace

UserQuery::UserQuery(const HistoryDatabase& database, const std::string& sql)
    : statement_(prepare_user_query(database.connection(), expand_saved_query(sql))) {}

std::vector<std::string> UserQuery::column_names() const {
  std::vector<std::string> names;
  for (int column = 0; column < sqlite3_column_count(statement_.get()); ++column) {
    std::string name = sqlite3_column_name(statement_.get(), column);
    while (std::ranges::count(names, name) > 0) name += fmt::format(":{}", column + 1);
    names.push_back(std::move(name));
  }
  return names;
}

bool UserQuery::next() {
  const int code = sqlite3_step(statement_.get());
  if (code != SQLITE_ROW && code != SQLITE_DONE) throw_query_error(sqlite3_db_handle(statement_.get()));
  return code == SQLITE_ROW;
}

std::vector<std::string> saved_query_names() {
  std::vector<std::string> names;
  for (const EmbeddedFile& file : embedded_files()) {
    if (file.name.starts_with(saved_query_folder)) names.push_back(std::filesystem::path(file.name).stem().string());
  }
  return names;
}

}  // namespace warpcheck
