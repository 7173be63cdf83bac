#include "data/compare.hpp"

#include <rapidcheck.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "data/element.hpp"
#include "data/elements.hpp"
#include "data/generate.hpp"

namespace warpcheck {
namespace {

bool passes(ElementType type, const std::string& got, const std::string& expected, const Tolerance& tolerance = {}) {
  return compare(type, tolerance, elements_of(type, {got}), elements_of(type, {expected}), 0).differing == 0;
}

std::uint64_t steps(ElementType type, const std::string& a, const std::string& b) {
  return ulp_distance(type, elements_of(type, {a}).data(), elements_of(type, {b}).data());
}

const Tolerance anything{.ulp = UINT64_MAX, .abs = 1e308, .rel = 1e308};

TEST(Compare, NanEqualsAnyNanAndNothingElse) {
  for (const ElementType type : floating_types) {
    EXPECT_TRUE(passes(type, "-nan", "nan"));
    for (const Tolerance& tolerance : {anything, Tolerance{.ulp = UINT64_MAX}}) {
      EXPECT_FALSE(passes(type, "nan", "1", tolerance));
      EXPECT_FALSE(passes(type, "0", "nan", tolerance));
    }
  }
  EXPECT_FALSE(passes(f32, "nan", "inf", anything));
}

TEST(Compare, InfinityEqualsOnlyItself) {
  EXPECT_TRUE(passes(f16, "inf", "inf"));
  EXPECT_FALSE(passes(f16, "inf", "65504", anything));
  EXPECT_FALSE(passes(f64, "1", "inf", anything));
  EXPECT_FALSE(passes(f32, "-inf", "inf", anything));
}

TEST(Compare, TheSignOfZeroCountsOnlyInAnExactComparison) {
  for (const ElementType type : floating_types) {
    EXPECT_FALSE(passes(type, "-0", "0"));
    EXPECT_TRUE(passes(type, "-0", "0", {.ulp = 0}));
    EXPECT_TRUE(passes(type, "-0", "0", {.abs = 0}));
  }
}

TEST(Compare, StepsAreCountedAcrossZero) {
  EXPECT_EQ(steps(f64, "-0x1p-1074", "0x1p-1074"), 2U);
  EXPECT_EQ(steps(f32, "1", "0x1.000002p0"), 1U);
  EXPECT_EQ(steps(fp8_e4m3, "-448", "448"), 252U);
  EXPECT_EQ(steps(i8, "-128", "127"), 255U);
}

TEST(Compare, WideIntegersDoNotGoThroughADouble) {
  EXPECT_FALSE(passes(u64, "18446744073709551614", "18446744073709551615", {.abs = 0.5}));
  EXPECT_TRUE(passes(u64, "18446744073709551614", "18446744073709551615", {.abs = 1}));
  EXPECT_FALSE(passes(i64, "9007199254740993", "9007199254740992", {.rel = 1e-17}));
  EXPECT_EQ(steps(i64, "-9223372036854775808", "9223372036854775807"), UINT64_MAX);
}

TEST(Compare, AnyOneToleranceIsEnoughAndRelIsOfTheExpectedValue) {
  EXPECT_TRUE(passes(f32, "1.5", "1", {.ulp = 1, .abs = 0.5, .rel = 0.1}));
  EXPECT_FALSE(passes(f32, "1.5", "1", {.ulp = 1, .abs = 0.4, .rel = 0.4}));
  EXPECT_TRUE(passes(f32, "1", "1.5", {.rel = 0.4}));
  EXPECT_FALSE(passes(f64, "-1.7e308", "1.7e308", {.rel = 1.5}));
}

TEST(Compare, OneFlippedBitIsFoundAnywhere) {
  for (const ElementType type : numeric_types) {
    const Elements zeros(20000 * size_of(type));
    for (const std::size_t index : {0, 63, 1023, 1024, 8191, 8192, 19999}) {
      Elements got = zeros;
      got[index * size_of(type)] = std::byte{1};
      const Comparison found = compare(type, {}, got, zeros, 5);
      EXPECT_THAT(found, testing::FieldsAre(1U, index + 5, 1U)) << name_of(type);
    }
  }
}

// The rules, one element at a time and on values, where the real comparison works on bit patterns.
template <class T>
Comparison judge_plainly(T got, T expected, const Tolerance& tolerance, std::uint64_t index) {
  const long double a = got;
  const long double b = expected;
  const auto rank = [](T value) -> long double {
    if constexpr (std::is_integral_v<T>) {
      return value;
    } else {
      return std::copysign(static_cast<long double>(std::bit_cast<BitsOf<T>>(T(std::fabs(value * 1.0)))), value * 1.0L);
    }
  };
  std::uint64_t apart = (std::isnan(a) && std::isnan(b)) || a == b ? 0 : UINT64_MAX;
  bool good = apart == 0;
  if (std::isfinite(a) && std::isfinite(b)) {
    apart = static_cast<std::uint64_t>(std::fabs(rank(got) - rank(expected)));
    const long double error =
        std::is_integral_v<T> ? std::fabs(a - b) : std::fabs(static_cast<double>(a) - static_cast<double>(b));
    good = tolerance.is_exact()
               ? a == b && std::signbit(a) == std::signbit(b)
               : apart <= tolerance.ulp.value_or(0) || error <= tolerance.abs.value_or(0) ||
                     static_cast<double>(error) <= tolerance.rel.value_or(0) * std::fabs(static_cast<double>(b));
  }
  return good ? Comparison{.max_ulp = apart} : Comparison{1, index, apart};
}

auto fields_of(const Comparison& c) { return std::vector{c.differing, c.first, c.max_ulp}; }

struct Trial {
  ElementType type;
  Tolerance tolerance;
  Elements got;
  Elements expected;
};

// Corner values and random bits, against the same, their neighbours and other corner values.
Trial make_trial(std::uint64_t seed) {
  std::mt19937_64 random(seed);
  Trial trial{numeric_types[random() % numeric_types.size()]};
  if (random() % 2 == 0) trial.tolerance.ulp = random() >> (random() % 2 == 0 ? 62 : random() % 64);
  if (random() % 3 == 0) trial.tolerance.abs = std::ldexp(1, static_cast<int>(random() % 90) - 20);
  if (random() % 3 == 0) trial.tolerance.rel = std::ldexp(1, -static_cast<int>(random() % 60));
  const std::size_t size = size_of(trial.type);
  trial.expected.resize((1 + random() % 3000) * size);
  Elements other = trial.expected;
  generate({.kind = random() % 2 == 0 ? ValueSource::Kind::edges : ValueSource::Kind::bits, .stream = random()},
           trial.type, 0, trial.expected);
  generate({.kind = ValueSource::Kind::edges, .stream = random()}, trial.type, 0, other);
  trial.got = trial.expected;
  for (std::size_t at = 0; at < other.size(); at += size * (1 + random() % 8)) {
    std::copy_n(&other[at], random() % 2 == 0 ? size : 0, &trial.got[at]);
    trial.got[at] ^= static_cast<std::byte>(random() % 2 * random() % 4);
  }
  return trial;
}

template <class Property>
void expect_of_all_trials(Property property) {
  const auto result = rc::detail::checkTestable(
      [&] { property(make_trial(*rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>())))); },
      rc::detail::TestMetadata(), rc::detail::TestParams{.seed = 1, .maxSuccess = 600});
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  EXPECT_TRUE(result.template is<rc::detail::SuccessResult>()) << message.str();
}

TEST(CompareProperty, AgreesWithThePlainRules) {
  expect_of_all_trials([](const Trial& trial) {
    Comparison plain;
    visit_element_type(trial.type, [&]<class T>(T) {
      for (std::size_t k = 0; k < trial.got.size() / sizeof(T); ++k) {
        plain.merge(judge_plainly(load_element<T>(trial.got.data(), k), load_element<T>(trial.expected.data(), k),
                                  trial.tolerance, k));
      }
    });
    RC_ASSERT(fields_of(compare(trial.type, trial.tolerance, trial.got, trial.expected, 0)) == fields_of(plain));
  });
}

TEST(CompareProperty, PiecesMergeToTheWholeInEitherOrder) {
  expect_of_all_trials([](const Trial& trial) {
    const std::size_t first = trial.got.size() / size_of(trial.type) / 3;
    const std::size_t cut = first * size_of(trial.type);
    const std::span got(trial.got);
    const std::span expected(trial.expected);
    const Comparison head = compare(trial.type, trial.tolerance, got.first(cut), expected.first(cut), 0);
    const Comparison tail = compare(trial.type, trial.tolerance, got.subspan(cut), expected.subspan(cut), first);
    for (auto [a, b] : {std::pair(head, tail), std::pair(tail, head)}) {
      a.merge(b);
      RC_ASSERT(fields_of(a) == fields_of(compare(trial.type, trial.tolerance, got, expected, 0)));
    }
  });
}

TEST(UnifyNans, ChangesNansAndNothingElse) {
  for (const ElementType type : floating_types) {
    Elements elements = elements_of(type, {"-nan", "-0", "nan", "448"});
    EXPECT_TRUE(unify_nans(type, elements));
    EXPECT_FALSE(unify_nans(type, elements));
    EXPECT_EQ(elements, elements_of(type, {"nan", "-0", "nan", "448"}));
  }
  for (const auto& [type, text] : {std::pair(f32, "-inf"), std::pair(i32, "-1")}) {
    Elements elements = elements_of(type, {text});
    EXPECT_FALSE(unify_nans(type, elements));
    EXPECT_EQ(elements, elements_of(type, {text}));
  }
}

}  // namespace
}  // namespace warpcheck
