#include "data/generate.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "data/elements.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"

namespace warpcheck {
namespace {

using Kind = ValueSource::Kind;

Elements made(Kind kind, ElementType type, std::size_t count, const Texts& literals = {}, std::uint64_t first = 0,
              const std::string& name = "x") {
  Elements elements(count * size_of(type));
  const ValueSource source{kind, std::string(text_of(elements_of(type, literals))), random_stream(0, name)};
  generate(source, type, first, elements);
  return elements;
}

std::set<std::string> distinct(ElementType type, const Elements& elements) {
  const Texts texts = texts_of(type, elements);
  return {texts.begin(), texts.end()};
}

TEST(Generate, AnyRangeCanBeMadeAlone) {
  for (const ElementType type : numeric_types) {
    for (const Kind kind : {Kind::fill, Kind::uniform, Kind::bits, Kind::edges}) {
      const Elements whole = made(kind, type, 300, {"1", "96"});
      const Elements piece = made(kind, type, 131, {"1", "96"}, 77);
      EXPECT_TRUE(std::equal(piece.begin(), piece.end(), &whole[77 * size_of(type)])) << name_of(type);
    }
  }
  EXPECT_EQ(made(Kind::values, i16, 2, {"1", "2", "3"}, 1), elements_of(i16, {"2", "3"}));
}

// Stored hashes and bundles rely on this, whatever the compiler and the vector instructions.
TEST(Generate, TheBitsNeverChange) {
  Hasher all;
  for (const ElementType type : numeric_types) {
    for (const Kind kind : {Kind::uniform, Kind::bits, Kind::edges})
      all.add(text_of(made(kind, type, 1000, {"3", "112"})));
  }
  EXPECT_EQ(all.digest().short_hex(), "96847f20d747937c");

  std::uint64_t first_of_splitmix64 = 0;
  generate({.kind = Kind::bits, .stream = 0}, u64, 0, std::as_writable_bytes(std::span(&first_of_splitmix64, 1)));
  EXPECT_EQ(first_of_splitmix64, 0xe220a8397b1dcdaf);
}

TEST(Generate, SeedAndNameBothChooseTheStream) {
  EXPECT_NE(random_stream(0, "a"), random_stream(0, "b"));
  EXPECT_NE(random_stream(0, "a"), random_stream(1, "a"));
}

TEST(Generate, UniformIntegersIncludeBothBoundsEvenly) {
  for (const ElementType type : {i8, i16, i32, i64}) {
    std::map<std::string, int> counts;
    for (const std::string& text : texts_of(type, made(Kind::uniform, type, 3000, {"-1", "1"}))) ++counts[text];
    EXPECT_THAT(counts, testing::AllOf(testing::SizeIs(3),
                                       testing::Each(testing::Pair(testing::AnyOf("-1", "0", "1"), testing::Gt(900)))));
  }
  EXPECT_EQ(distinct(u8, made(Kind::uniform, u8, 5000, {"0", "255"})).size(), 256U);
  EXPECT_EQ(distinct(u32, made(Kind::uniform, u32, 100, {"0", "0xffffffff"})).size(), 100U);
  EXPECT_EQ(distinct(u64, made(Kind::uniform, u64, 100, {"0", "0xffffffffffffffff"})).size(), 100U);
}

TEST(Generate, UniformFloatsExcludeTheUpperBoundAndNeverOverflow) {
  EXPECT_THAT(distinct(fp8_e5m2, made(Kind::uniform, fp8_e5m2, 500, {"1", "2"})),
              testing::ElementsAre("1", "1.2", "1.5", "1.8"));
  EXPECT_THAT(distinct(f16, made(Kind::uniform, f16, 50, {"-6e-8", "0"})), testing::ElementsAre("-6e-08"));
  EXPECT_THAT(distinct(f32, made(Kind::uniform, f32, 50, {"3", "3"})), testing::ElementsAre("3"));
  EXPECT_EQ(distinct(f64, made(Kind::uniform, f64, 100, {"-1.7e308", "1.7e308"})).size(), 100U);
}

TEST(Generate, ThirtyTwoEdgesHoldEveryCorner) {
  EXPECT_THAT(
      distinct(f32, made(Kind::edges, f32, 32)),
      testing::IsSupersetOf({"0", "-0", "1", "-1", "1e-45", "1.1754944e-38", "3.4028235e+38", "inf", "-inf", "nan"}));
  EXPECT_THAT(distinct(i32, made(Kind::edges, i32, 32)),
              testing::IsSupersetOf({"0", "1", "-1", "2147483647", "-2147483648"}));
}

TEST(Generate, TwoInputsOfEdgesMeetInEveryPair) {
  const Texts a = texts_of(f64, made(Kind::edges, f64, 16384, {}, 0, "a"));
  const Texts b = texts_of(f64, made(Kind::edges, f64, 16384, {}, 0, "b"));
  std::set<std::string> pairs;
  for (std::size_t k = 0; k < a.size(); ++k) pairs.insert(a[k] + " " + b[k]);
  EXPECT_EQ(pairs.size(), 32U * 32);
}

TEST(Generate, ABoolIsZeroOrOne) {
  for (const Kind kind : {Kind::bits, Kind::edges}) {
    EXPECT_THAT(distinct(boolean, made(kind, boolean, 100)), testing::ElementsAre("0", "1"));
  }
}

}  // namespace
TEST(Generate, NormalValuesHaveTheirMeanDeviationAndTails) {
  const std::array figures{3.0, 2.0};
  std::vector<double> values(200000);
  generate({.kind = ValueSource::Kind::normal,
            .literals = std::string(text_of(std::as_bytes(std::span(figures)))),
            .stream = 1},
           ElementType::f64, 0, std::as_writable_bytes(std::span(values)));
  const auto mean_of = [&](auto term) {
    return std::transform_reduce(values.begin(), values.end(), 0.0, std::plus(), term) /
           static_cast<double>(values.size());
  };
  EXPECT_NEAR(mean_of([](double x) { return x; }), 3, 0.02);
  EXPECT_NEAR(mean_of([](double x) { return (x - 3) * (x - 3); }), 4, 0.05);
  EXPECT_NEAR(mean_of([](double x) { return std::fabs(x - 3) > 6 ? 1.0 : 0.0; }), 0.0027, 0.0005);
}

}  // namespace warpcheck
