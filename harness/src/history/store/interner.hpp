#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <unordered_map>
#include <vector>

#include "history/store/database.hpp"

namespace warpcheck {

// Finds the id of the table row whose columns hold the given texts, and inserts the row if it is missing. Ids are
// cached.
class Interner {
 public:
  Interner(const HistoryDatabase& database, std::string_view table, const std::vector<std::string>& columns);

  std::int64_t id_of(std::initializer_list<std::string_view> values);
  void forget();

 private:
  std::int64_t find_or_add(std::initializer_list<std::string_view> values);

  SqlStatement find_;
  SqlStatement add_;
  std::unordered_map<std::string, std::int64_t> known_;
  std::size_t known_bytes_ = 0;
  std::string key_;
};

}  // namespace warpcheck
