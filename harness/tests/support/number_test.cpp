#include "support/number.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "support/arithmetic.hpp"
#include "support/errors.hpp"

namespace warpcheck {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Number, ReadsTheSpellingsOfCppYamlAndPython) {
  const std::map<std::string, long double> spellings{{"-7", -7},
                                                     {"+7", 7},
                                                     {"0xFF", 255},
                                                     {"0xf", 15},
                                                     {"0b101", 5},
                                                     {"0o17", 15},
                                                     {"1_000", 1e3},
                                                     {"1'000", 1e3},
                                                     {"1E6", 1e6},
                                                     {"1.5f", 1.5},
                                                     {"1.f", 1},
                                                     {".5", 0.5},
                                                     {"5.", 5},
                                                     {"0x1p-3", 0.125},
                                                     {"0x1p1f", 2},
                                                     {"7ULL", 7},
                                                     {"-.inf", -INFINITY},
                                                     {"Infinity", INFINITY},
                                                     {"0.50", 0.5},
                                                     {"18446744073709551615", 0x1p64L - 1}};
  for (const auto& [text, value] : spellings) EXPECT_EQ(read_number(text).value().value, value) << text;
  EXPECT_TRUE(std::isnan(read_number(".NaN")->value));
  EXPECT_TRUE(std::signbit(read_number("-0")->value));
}

TEST(Number, OtherTextIsNoNumber) {
  for (const char* text :
       {"", "-", ".", "--1", "1 2", "1e", "0x", "0b2", "1.2.3", "_1", "1_", "5%", "30s", "nan(1)", "f"}) {
    EXPECT_FALSE(read_number(text)) << text;
  }
}

TEST(Number, WhatCouldMeanTwoNumbersIsRefused) {
  EXPECT_THAT([] { read_number("010"); }, ThrowsMessage<InputError>(HasSubstr("octal")));
  EXPECT_THAT([] { read_number("1,5"); }, ThrowsMessage<InputError>(HasSubstr("decimal point")));
}

TEST(Number, AFractionTooSmallToStoreIsStillAFraction) {
  EXPECT_TRUE(read_number("9223372036854775808.0")->is_whole());
  EXPECT_FALSE(read_number("9223372036854775808.25")->is_whole());
  EXPECT_FALSE(read_number("1e-99999")->is_whole());
}

TEST(Arithmetic, FollowsC) {
  const std::map<std::string, std::int64_t> formulas{{"(1000 + 255) / 256", 4},
                                                     {"2 + 3 * 4", 14},
                                                     {"10 - 3 - 2", 5},
                                                     {"-7 / 2", -3},
                                                     {"-7 % 3", -1},
                                                     {"1 << 2 + 1", 8},
                                                     {"256 >> 4", 16},
                                                     {"1e6 / 1e+3", 1000},
                                                     {"0xe+1", 15},
                                                     {"- -3", 3},
                                                     {"2 * sm_count", 264},
                                                     {"min(sm_count, 4) + max(1, 2)", 6},
                                                     {"-9223372036854775807 - 1", INT64_MIN}};
  for (const auto& [formula, value] : formulas)
    EXPECT_EQ(evaluate_arithmetic(formula, {{"sm_count", 132}}), value) << formula;
}

TEST(Arithmetic, SaysWhatIsWrong) {
  const std::map<std::string, std::string> formulas{{"", "a number is missing"},
                                                    {"(1", "')' is missing"},
                                                    {"1 2", "unexpected '2'"},
                                                    {"1 / 0", "divides by zero"},
                                                    {"1 % 0", "divides by zero"},
                                                    {"2^10", "1 << 20"},
                                                    {"1.0 / 3", "1.0 is no integer"},
                                                    {"1 << 63", "overflows"},
                                                    {"1 << -1", "shift"},
                                                    {"9223372036854775808", "overflows"},
                                                    {"(-9223372036854775807 - 1) / -1", "overflows"},
                                                    {"sm_cuont", "did you mean 'sm_count'"},
                                                    {std::string(100000, '('), "nested"},
                                                    {std::string(100000, '-'), "nested"}};
  for (const auto& [formula, message] : formulas) {
    EXPECT_THAT([&] { evaluate_arithmetic(formula, {{"sm_count", 1}}); },
                ThrowsMessage<InputError>(HasSubstr(message)));
  }
}

}  // namespace
}  // namespace warpcheck
