#include "model/element_type.hpp"

#include <algorithm>
#include <array>

namespace warpcheck {
namespace {

struct TypeFacts {
  std::size_t size;
  std::array<std::string_view, 5> names;
};

// The rows are in the order of ElementType. As for nvcc, `char` is unsigned on an Arm host.
constexpr std::array<TypeFacts, 15> type_facts{{
    {1, {"int8_t", std::is_signed_v<char> ? "char" : "", "signed char"}},
    {1, {"uint8_t", "unsigned char", std::is_signed_v<char> ? "" : "char"}},
    {2, {"int16_t", "short"}},
    {2, {"uint16_t", "unsigned short"}},
    {4, {"int32_t", "int"}},
    {4, {"uint32_t", "unsigned", "unsigned int"}},
    {8, {"int64_t", "long long", "long"}},
    {8, {"uint64_t", "size_t", "unsigned long long", "unsigned long"}},
    {1, {"bool"}},
    {4, {"float"}},
    {8, {"double"}},
    {2, {"__half"}},
    {2, {"__nv_bfloat16"}},
    {1, {"__nv_fp8_e4m3"}},
    {1, {"__nv_fp8_e5m2"}},
}};

}  // namespace

std::size_t size_of(ElementType type) { return type_facts.at(static_cast<std::size_t>(type)).size; }

std::string_view name_of(ElementType type) { return type_facts.at(static_cast<std::size_t>(type)).names[0]; }

std::optional<ElementType> element_type_named(std::string_view name) {
  for (std::size_t n = 0; n < type_facts.size() && !name.empty(); ++n) {
    if (std::ranges::count(type_facts[n].names, name) > 0) return static_cast<ElementType>(n);
  }
  return std::nullopt;
}

std::vector<std::string> element_type_names() {
  std::vector<std::string> names;
  for (const TypeFacts& facts : type_facts) {
    for (const std::string_view name : facts.names) {
      if (!name.empty()) names.emplace_back(name);
    }
  }
  return names;
}

}  // namespace warpcheck
