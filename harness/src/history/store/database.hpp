#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "history/store/sql_statement.hpp"

namespace warpcheck {

// A connection to a history database, which it migrates to this version's schema. A later version's database, or
// another program's, is left untouched and throws an InputError. Only one thread may use a connection at a time.
class HistoryDatabase {
 public:
  enum class Access {
    read,    // sees one snapshot for the life of the connection
    change,  // the file must exist
    create,
  };

  HistoryDatabase(const std::filesystem::path& file, Access access);

  SqlStatement prepare(std::string_view sql) const { return {connection(), sql}; }
  void execute(const std::string& sql) const;
  // Waits for other writers, then commits all that `work` does, or nothing if it throws.
  void in_transaction(const std::function<void()>& work) const;
  sqlite3* connection() const { return connection_.get(); }

 private:
  void open(const std::filesystem::path& file, Access access);
  std::int64_t checked_version(const std::filesystem::path& file) const;
  void set_up(std::string_view journal_mode) const;
  void switch_to_a_copy();
  void migrate(const std::filesystem::path& file) const;

  struct Close {
    void operator()(sqlite3* connection) const { sqlite3_close_v2(connection); }
  };
  std::unique_ptr<sqlite3, Close> connection_;
};

}  // namespace warpcheck
