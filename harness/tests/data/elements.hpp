#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <span>
#include <string>
#include <vector>

#include "data/literal.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace warpcheck {

using Elements = std::vector<std::byte>;
using Texts = std::vector<std::string>;
using enum ElementType;
using testing::HasSubstr;
using testing::ThrowsMessage;

inline const std::vector<ElementType> floating_types{f32, f64, f16, bf16, fp8_e4m3, fp8_e5m2};
inline const std::vector<ElementType> numeric_types{i8,  u8,  i16, u16, i32,  u32,      i64,
                                                    u64, f32, f64, f16, bf16, fp8_e4m3, fp8_e5m2};

inline Elements elements_of(ElementType type, const Texts& literals) {
  Elements elements;
  for (const std::string& literal : literals) {
    for (const char byte : parse_literal(type, literal)) elements.push_back(static_cast<std::byte>(byte));
  }
  return elements;
}

inline Texts texts_of(ElementType type, std::span<const std::byte> elements) {
  Texts texts;
  for (std::size_t at = 0; at < elements.size(); at += size_of(type))
    texts.push_back(decimal_text(type, &elements[at]));
  return texts;
}

}  // namespace warpcheck
