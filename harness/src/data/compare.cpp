#include "data/compare.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "data/element.hpp"

namespace warpcheck {
namespace {

// A block is small enough to be still in the L1 cache when it is read a second time.
constexpr std::size_t block_bytes = 8192;

template <class T>
constexpr BitsOf<T> farthest = std::numeric_limits<BitsOf<T>>::max();

// Returns the distance between two values in steps: ULPs for floats, units for integers. The result has the element's
// own width, so that a SIMD vector holds as many results as possible. No two finite floats are `farthest` apart, so
// that value marks a mismatch that involves a NaN or an infinity.
template <class T>
BitsOf<T> steps_between(BitsOf<T> a, BitsOf<T> b) {
  using Bits = BitsOf<T>;
  if constexpr (std::is_integral_v<T>) {
    return static_cast<Bits>(static_cast<T>(a) < static_cast<T>(b) ? b - a : a - b);
  } else {
    const Bits x = a & Patterns<T>::magnitude;
    const Bits y = b & Patterns<T>::magnitude;
    const Bits high = x > y ? x : y;
    const Bits low = x > y ? y : x;
    const auto finite = static_cast<Bits>(static_cast<Bits>(a ^ b) >= Patterns<T>::sign ? high + low : high - low);
    const Bits special = ((a == b) | (low > Patterns<T>::infinity)) ? Bits{0} : farthest<T>;
    return high > Patterns<T>::largest ? special : finite;
  }
}

template <class T>
std::uint64_t widen_steps(BitsOf<T> steps) {
  return !std::is_integral_v<T> && steps == farthest<T> ? farthest<std::uint64_t> : steps;
}

enum class Measure { steps, steps_or_size };

// Tests elements of one type against a tolerance. It uses & and | instead of && and || to avoid branches.
template <class T, Measure Measured>
class ElementTest {
 public:
  using Bits = BitsOf<T>;

  explicit ElementTest(const Tolerance& tolerance)
      : exact_(tolerance.is_exact() ? farthest<T> : 0),
        abs_(tolerance.abs.value_or(0)),
        rel_(tolerance.rel.value_or(0)) {
    std::uint64_t steps = tolerance.ulp.value_or(0);
    if constexpr (std::is_integral_v<T>) {
      steps = std::max(steps, abs_ >= 0x1p64 ? farthest<std::uint64_t> : static_cast<std::uint64_t>(abs_));
    }
    allowed_steps_ = static_cast<Bits>(std::min<std::uint64_t>(steps, farthest<T> - (std::is_integral_v<T> ? 0 : 1)));
  }

  bool fails(Bits got, Bits expected, Bits steps) const {
    const bool too_far = steps > allowed_steps_;
    if constexpr (Measured == Measure::steps_or_size) {
      return too_far & !near_in_size(got, expected, steps);
    } else if constexpr (std::is_integral_v<T>) {
      return too_far;
    } else {
      const bool both_zero = ((got | expected) & Patterns<T>::magnitude) == 0;
      return too_far | (both_zero & (((got ^ expected) & exact_) != 0));
    }
  }

 private:
  bool near_in_size(Bits got, Bits expected, Bits steps) const {
    const auto wanted = static_cast<double>(std::bit_cast<T>(expected));
    if constexpr (std::is_integral_v<T>) {
      return static_cast<double>(steps) <= rel_ * std::fabs(wanted);
    } else {
      const double error = std::fabs(static_cast<double>(std::bit_cast<T>(got)) - wanted);
      return (error <= std::numeric_limits<double>::max()) & ((error <= abs_) | (error <= rel_ * std::fabs(wanted)));
    }
  }

  Bits exact_;
  Bits allowed_steps_;
  double abs_;
  double rel_;
};

struct Block {
  const std::byte* got;
  const std::byte* expected;
  std::size_t count;
  std::uint64_t first;
};

// Returns the offset of the block's first failing element, which must exist.
template <class T, Measure Measured>
[[gnu::noinline]] std::size_t find_failure(const ElementTest<T, Measured>& test, const Block& block) {
  for (std::size_t k = 0;; ++k) {
    const auto got = load_element<BitsOf<T>>(block.got, k);
    const auto expected = load_element<BitsOf<T>>(block.expected, k);
    if (test.fails(got, expected, steps_between<T>(got, expected))) return k;
  }
}

template <class T, Measure Measured>
void compare_block(const ElementTest<T, Measured> test, const Block block, Comparison& total) {
  using Bits = BitsOf<T>;
  std::conditional_t<sizeof(T) == 1, std::uint16_t, Bits> failures = 0;
  Bits most = 0;

  for (std::size_t k = 0; k < block.count; ++k) {
    const auto got = load_element<Bits>(block.got, k);
    const auto expected = load_element<Bits>(block.expected, k);
    const Bits steps = steps_between<T>(got, expected);
    const Bits failed = test.fails(got, expected, steps) ? 1 : 0;
    failures += failed;
    most = steps > most ? steps : most;
  }

  total.max_ulp = std::max(total.max_ulp, widen_steps<T>(most));
  if (failures == 0) return;
  if (total.differing == 0) total.first = block.first + find_failure(test, block);
  total.differing += failures;
}

WARPCHECK_VECTORISED void compare_unequal(ElementType type, const Tolerance& tolerance, const Block& block,
                                          Comparison& total) {
  visit_element_type(type, [&]<class T>(T) {
    if (tolerance.abs || tolerance.rel) {
      compare_block(ElementTest<T, Measure::steps_or_size>(tolerance), block, total);
    } else {
      compare_block(ElementTest<T, Measure::steps>(tolerance), block, total);
    }
  });
}

// It looks before it writes, because most outputs hold no NaN.
WARPCHECK_VECTORISED bool replace_nans(ElementType type, std::byte* elements, std::size_t count) {
  return visit_element_type(type, [=]<class T>(T) {
    BitsOf<T> changes = 0;
    if constexpr (!std::is_integral_v<T>) {
      const auto unified = [=](std::size_t k) {
        const auto bits = load_element<BitsOf<T>>(elements, k);
        return (bits & Patterns<T>::magnitude) > Patterns<T>::infinity ? Patterns<T>::nan : bits;
      };
      for (std::size_t k = 0; k < count; ++k)
        changes |= static_cast<BitsOf<T>>(unified(k) ^ load_element<BitsOf<T>>(elements, k));
      if (changes == 0) return false;
      for (std::size_t k = 0; k < count; ++k) store_element(elements, k, unified(k));
    }
    return changes != 0;
  });
}

}  // namespace

void Comparison::merge(const Comparison& other) {
  max_ulp = std::max(max_ulp, other.max_ulp);
  if (other.differing == 0) return;
  if (differing == 0 || other.first < first) first = other.first;
  differing += other.differing;
}

Comparison compare(ElementType type, const Tolerance& tolerance, std::span<const std::byte> got,
                   std::span<const std::byte> expected, std::uint64_t first) {
  const std::size_t size = size_of(type);
  if (got.size() != expected.size() || got.size() % size != 0) throw std::logic_error("compared unequal lengths");
  const bool bounds_only_the_whole = tolerance.nmse && !tolerance.bounds_elements();
  const Tolerance each = bounds_only_the_whole ? Tolerance{.abs = std::numeric_limits<double>::max()} : tolerance;
  Comparison total;
  for (std::size_t at = 0; at < got.size(); at += block_bytes) {
    const std::size_t bytes = std::min(block_bytes, got.size() - at);
    if (std::memcmp(&got[at], &expected[at], bytes) == 0) continue;
    compare_unequal(type, each, {&got[at], &expected[at], bytes / size, first + at / size}, total);
  }
  return total;
}

std::uint64_t ulp_distance(ElementType type, const std::byte* a, const std::byte* b) {
  return visit_element_type(type, [&]<class T>(T) {
    return widen_steps<T>(steps_between<T>(load_element<BitsOf<T>>(a), load_element<BitsOf<T>>(b)));
  });
}

bool unify_nans(ElementType type, std::span<std::byte> elements) {
  return replace_nans(type, elements.data(), elements.size() / size_of(type));
}

}  // namespace warpcheck
