#pragma once

#include <string>
#include <vector>

#include "history/store/database.hpp"

namespace warpcheck {

// A user's SQL query, which may only read. It may sort with COLLATE version. A mistake in the SQL throws an InputError.
class UserQuery {
 public:
  // `sql` is one statement, or the name of a saved query.
  UserQuery(const HistoryDatabase& database, const std::string& sql);

  // Returns the column names, with a suffix on duplicates so that the names can be the keys of a JSON object.
  std::vector<std::string> column_names() const;
  bool next();
  const SqlStatement& row() const { return statement_; }

 private:
  SqlStatement statement_;
};

// The stems of the files in results-schema/queries/.
std::vector<std::string> saved_query_names();

}  // namespace warpcheck
