#include "data/compare.hpp"
#include "data/elements.hpp"
#include "data/generate.hpp"

namespace warpcheck {
namespace {

std::string described(ElementType type, const std::string& literal) {
  return describe_element(type, elements_of(type, {literal}).data());
}

TEST(Literal, IsShownInDecimalAndHex) {
  EXPECT_EQ(described(f32, "1.5f"), "1.5 (0x3fc00000)");
  EXPECT_EQ(described(f64, "0x1p-1074"), "5e-324 (0x0000000000000001)");
  EXPECT_EQ(described(i8, "-7"), "-7 (0xf9)");
  EXPECT_EQ(described(u8, "65"), "65 (0x41)");
  EXPECT_EQ(described(i64, "1e18"), "1000000000000000000 (0x0de0b6b3a7640000)");
  EXPECT_EQ(described(f16, "0.1"), "0.1 (0x2e66)");
  EXPECT_EQ(described(fp8_e5m2, "-inf"), "-inf (0xfc)");
  EXPECT_EQ(described(boolean, "true"), "1 (0x01)");
  EXPECT_EQ(described(f64, "0.1f"), "0.10000000149011612 (0x3fb99999a0000000)");
}

// Each lies just past a tie, and would land on the tie if it passed through a wider type first.
TEST(Literal, IsRoundedOnce) {
  EXPECT_EQ(described(f16, "1.00048828125"), "1 (0x3c00)");
  EXPECT_EQ(described(f16, "1.000488281250000000000000000001"), "1.001 (0x3c01)");
  EXPECT_EQ(described(f32, "16777217.000000000000000000000001"), "16777218 (0x4b800001)");
  EXPECT_EQ(described(f64, "9007199254740993.00000000000000001"), "9007199254740994 (0x4340000000000001)");
}

TEST(Literal, OutsideTheRangeIsRefused) {
  const std::vector<std::pair<ElementType, std::string>> outside{{i8, "128"},
                                                                 {u32, "-1"},
                                                                 {i32, "0xFFFFFFFF"},
                                                                 {u64, "18446744073709551616"},
                                                                 {i64, "-9223372036854775809"},
                                                                 {boolean, "2"},
                                                                 {f32, "1e39"},
                                                                 {f32, "1e-50"},
                                                                 {f64, "1e99999"},
                                                                 {f64, "1e-99999"},
                                                                 {f16, "65520"},
                                                                 {fp8_e4m3, "500"},
                                                                 {fp8_e4m3, "inf"},
                                                                 {fp8_e5m2, "1e5"},
                                                                 {i32, "inf"}};
  for (const auto& [type, text] : outside) {
    EXPECT_THAT([&] { parse_literal(type, text); }, ThrowsMessage<InputError>(HasSubstr("outside the range"))) << text;
  }
  EXPECT_THAT([] { parse_literal(i32, "1.5"); }, ThrowsMessage<InputError>(HasSubstr("not a whole number")));
  EXPECT_THAT([] { parse_literal(i32, "nan"); }, ThrowsMessage<InputError>(HasSubstr("not a whole number")));
  EXPECT_THAT([] { parse_literal(f32, "one"); }, ThrowsMessage<InputError>(HasSubstr("not a number")));
}

TEST(Literal, ReadsBackWhatWasShown) {
  for (const ElementType type : numeric_types) {
    for (const auto kind : {ValueSource::Kind::bits, ValueSource::Kind::edges}) {
      Elements elements(1000 * size_of(type));
      generate({.kind = kind}, type, 0, elements);
      EXPECT_EQ(compare(type, {}, elements_of(type, texts_of(type, elements)), elements, 0).differing, 0U)
          << name_of(type);
    }
  }
}

}  // namespace
}  // namespace warpcheck
