#include "worker/arguments.hpp"

#include <gtest/gtest.h>

namespace warpcheck {
namespace {

using Kind = Argument::Kind;

std::string bound(const Argument& argument, const Parameter& parameter) {
  const std::vector<Datum> data{{.name = "x", .type = ElementType::f32}};
  return bind_arguments({.args = {argument}}, {parameter}, data, {0x100}).at(0);
}

}  // namespace

TEST(Arguments, ABareNumberTakesTheSignaturesType) {
  EXPECT_EQ(bound({Kind::number, "1"}, {4, "float"}), std::string("\0\0\x80\x3f", 4));
  EXPECT_EQ(bound({Kind::number, "-1"}, {2, "short"}), "\xff\xff");
  EXPECT_THROW(bound({Kind::number, "-1"}, {4, "unsigned int"}), InputError);
  EXPECT_THROW(bound({Kind::number, "0.5"}, {4, "int"}), InputError);
  EXPECT_THROW(bound({Kind::number, "1"}, {4, ""}), InputError);
  EXPECT_THROW(bound({Kind::typed, "1", 0, ElementType::i32}, {4, "float"}), InputError);
}

TEST(Arguments, ABufferMustHoldWhatThePointerPointsTo) {
  const Argument buffer{Kind::buffer, "x", 4};
  for (const char* type : {"float const volatile*", "float4*", "void*", ""}) {
    EXPECT_EQ(bound(buffer, {8, type}), std::string("\x10\1\0\0\0\0\0\0", 8)) << type;
  }
  for (const char* type : {"double*", "int const*", "unsigned long"})
    EXPECT_THROW(bound(buffer, {8, type}), InputError) << type;
}

TEST(Arguments, AStructIsLaidOutAsInC) {
  const Argument byte{Kind::typed, "1", 0, ElementType::i8};
  const Argument inner{.kind = Kind::structure, .fields = {{Kind::typed, "2", 0, ElementType::i32}, byte}};
  const Argument outer{.kind = Kind::structure, .fields = {byte, inner, byte}};
  EXPECT_EQ(bound(outer, {16, "Outer"}), std::string("\1\0\0\0\2\0\0\0\1\0\0\0\1\0\0\0", 16));
  EXPECT_THROW(bound(outer, {12, "Outer"}), InputError);
}

TEST(Arguments, TheirCountMustFit) { EXPECT_THROW(bind_arguments({}, {{4, "int"}}, {}, {}), InputError); }

}  // namespace warpcheck
