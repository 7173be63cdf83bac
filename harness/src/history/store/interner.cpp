#include "history/store/interner.hpp"

#include <fmt/format.h>

#include "support/text.hpp"
#include "support/utf8.hpp"

namespace warpcheck {

Interner::Interner(const HistoryDatabase& database, std::string_view table, const std::vector<std::string>& columns)
    : find_(database.prepare(fmt::format("SELECT id FROM {} WHERE {} = ?", table, join(columns, " = ? AND ")))),
      add_(database.prepare(fmt::format("INSERT INTO {} ({}) VALUES ({})", table, join(columns, ", "),
                                        join(std::vector<std::string>(columns.size(), "?"), ", ")))) {}

std::int64_t Interner::id_of(std::initializer_list<std::string_view> values) {
  key_.clear();
  // The byte 0xff is a safe separator, because UTF-8 text never contains it.
  for (const std::string_view value : values) key_.append(value).push_back('\xff');
  if (const auto found = known_.find(key_); found != known_.end()) return found->second;

  constexpr std::size_t most_bytes = 32 << 20;
  constexpr std::size_t bytes_an_entry = 80;
  if (known_bytes_ > most_bytes) forget();
  known_bytes_ += key_.size() + bytes_an_entry;
  return known_.emplace(key_, find_or_add(values)).first->second;
}

std::int64_t Interner::find_or_add(std::initializer_list<std::string_view> values) {
  // Invalid UTF-8 is replaced as it is in a record, so that importing a run's own record finds no conflict.
  std::vector<std::string> texts;
  for (const std::string_view value : values) texts.push_back(valid_utf8(value));
  find_.with();
  add_.with();
  int index = 0;
  for (const std::string& text : texts) {
    find_.bind(++index, text);
    add_.bind(index, text);
  }
  if (const auto id = find_.find()) return *id;
  add_.run();
  return sqlite3_last_insert_rowid(sqlite3_db_handle(add_.get()));
}

void Interner::forget() {
  known_.clear();
  known_bytes_ = 0;
}

}  // namespace warpcheck
