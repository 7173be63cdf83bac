#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <utility>

namespace warpcheck {

// Compilers print a value that has no enumerator as a cast.
template <auto Value>
consteval bool is_enumerator() {
  const std::string_view signature = __PRETTY_FUNCTION__;
  return signature.find("= (") == std::string_view::npos;
}

// The names by which users and stored files know the enumerators of `Enum`.
template <class Enum, std::size_t Count>
struct EnumNames : std::array<std::string_view, Count> {
  constexpr std::string_view of(Enum value) const { return this->at(static_cast<std::size_t>(value)); }

  constexpr std::optional<Enum> find(std::string_view name) const {
    const auto* found = std::ranges::find(*this, name);
    if (found == this->end()) return std::nullopt;
    return static_cast<Enum>(found - this->begin());
  }
};

// Does not compile unless the rows have every enumerator, in order.
template <class Enum, std::size_t Count>
// NOLINTNEXTLINE(modernize-avoid-c-arrays): Only an array takes its size from a braced list.
consteval EnumNames<Enum, Count> enum_names(const std::pair<Enum, std::string_view> (&rows)[Count]) {
  static_assert(!is_enumerator<static_cast<Enum>(Count)>(), "an enumerator has no name");
  EnumNames<Enum, Count> names{};
  for (std::size_t n = 0; n < Count; ++n) names.at(rows[n].first == static_cast<Enum>(n) ? n : Count) = rows[n].second;
  return names;
}

}  // namespace warpcheck
