#pragma once

#include <nlohmann/json.hpp>

#include <cstdio>
#include <string_view>

#include "report/style.hpp"

namespace warpcheck {

using JsonRow = nlohmann::ordered_json;

// Returns JSON null for empty text.
JsonRow text_or_null(std::string_view text);

template <class Value>
JsonRow value_or_null(const std::optional<Value>& value) {
  return value ? JsonRow(*value) : JsonRow();
}

// Prints a query's answer to standard output, as text or as JSON Lines.
class QueryPrinter {
 public:
  enum class Format { text, json };

  explicit QueryPrinter(Format format) : format_(format) {}

  bool wants_json() const { return format_ == Format::json; }
  const Style& style() const { return style_; }

  void print(std::string_view text) const;
  void print_row(const JsonRow& row) const;
  // Prints a line meant for people. In JSON format the line goes to standard error.
  void remark(std::string_view line) const;

 private:
  Format format_;
  Style style_{stdout};
};

}  // namespace warpcheck
