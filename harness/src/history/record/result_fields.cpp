#include "history/record/result_fields.hpp"

#include <fmt/format.h>

namespace warpcheck {
std::string field_text(const Result& result, const ResultField& field) {
  const auto text = [&]<class Value>(Value Result::* member) {
    if constexpr (std::is_enum_v<Value>) return std::string(name_of(result.*member));
    if constexpr (std::is_same_v<Value, std::string>) return result.*member;
    if constexpr (requires(Value number) { *number; }) return result.*member ? fmt::to_string(*(result.*member)) : "";
  };
  return std::visit(text, field.member);
}

}  // namespace warpcheck
