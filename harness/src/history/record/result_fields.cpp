#include "history/record/result_fields.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace warpcheck {
namespace {

struct FieldAsText {
  std::string operator()(const std::string& text) const { return text; }
  std::string operator()(Status status) const { return std::string(name_of(status)); }
  std::string operator()(Cause cause) const { return std::string(name_of(cause)); }
  template <class Number>
  std::string operator()(const std::optional<Number>& number) const {
    return number ? fmt::to_string(*number) : "";
  }
};

}  // namespace

std::string field_text(const Result& result, const ResultField& field) {
  return std::visit([&](auto member) { return FieldAsText{}(result.*member); }, field.member);
}

std::vector<std::string> differing_columns(const Result& a, const Result& b) {
  std::vector<std::string> names;
  for (const ResultField& field : result_columns) {
    if (std::visit([&](auto member) { return a.*member != b.*member; }, field.member)) names.emplace_back(field.name);
  }
  return names;
}

}  // namespace warpcheck
