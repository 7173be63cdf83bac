#pragma once

#include <string>
#include <vector>

#include "history/store/database.hpp"

namespace warpcheck {

// A user's SQL, which can only read. It may sort with COLLATE version. Its mistakes are InputErrors.
class UserQuery {
 public:
  // `sql` is one statement, or the name of a saved query.
  UserQuery(const HistoryDatabase& database, const std::string& sql);

  // Made distinct, so that they can be the keys of an object.
  std::vector<std::string> column_names() const;
  bool next();
  const SqlStatement& row() const { return statement_; }

 private:
  SqlStatement statement_;
};

// The stems of the files in results-schema/queries/.
std::vector<std::string> saved_query_names();

}  // namespace warpcheck
