#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpcheck {

enum class ElementType { i8, u8, i16, u16, i32, u32, i64, u64, boolean, f32, f64, f16, bf16, fp8_e4m3, fp8_e5m2 };

std::size_t size_of(ElementType type);
constexpr bool is_floating(ElementType type) { return type >= ElementType::f32; }
// Returns the type's usual C++ name: "int32_t", "float", "__half".
std::string_view name_of(ElementType type);
// Accepts the C++ spellings of a type that a case or the demangler may write.
std::optional<ElementType> element_type_named(std::string_view name);
std::vector<std::string> element_type_names();

}  // namespace warpcheck
