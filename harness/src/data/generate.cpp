#include "data/generate.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <stdexcept>

#include "data/element.hpp"
#include "data/npy.hpp"
#include "data/on_demand.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"

namespace warpcheck {
namespace {

// Returns word number `index` of a SplitMix64 sequence. Changing this function invalidates the stored output_hash of
// every case with random data.
std::uint64_t random_word(std::uint64_t stream, std::uint64_t index) {
  std::uint64_t word = stream + (index + 1) * 0x9e3779b97f4a7c15;
  word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9;
  word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
  return word ^ (word >> 31);
}

struct Stretch {
  std::byte* elements;
  std::size_t count;
  std::uint64_t first;
  std::uint64_t stream;

  template <class FromWord>
  void fill_from_words(FromWord from_word) const {
    const Stretch local = *this;  // the compiler need not reload a local copy after each store
    for (std::size_t k = 0; k < local.count; ++k) {
      store_element(local.elements, k, from_word(random_word(local.stream, local.first + k)));
    }
  }
};

// Maps a random word onto [0, last], as the upper 64 bits of word × (last + 1). Types below 64 bits use 32-bit
// multiplications, which vectorise.
template <class Bits>
Bits scale_word(std::uint64_t word, Bits last) {
  if constexpr (sizeof(Bits) == 8) {
    return static_cast<Bits>((__uint128_t{word} * last + word) >> 64);
  } else {
    const std::uint64_t high = word >> 32;
    const std::uint64_t low = word & 0xffffffff;
    return static_cast<Bits>((high * last + high + ((low * last + low) >> 32)) >> 32);
  }
}

template <class T>
void fill_uniform(const Stretch& stretch, T lo, T hi) {
  using Bits = BitsOf<T>;
  if constexpr (std::is_integral_v<T>) {
    const auto last = static_cast<Bits>(static_cast<Bits>(hi) - static_cast<Bits>(lo));
    stretch.fill_from_words(
        [=](std::uint64_t word) { return static_cast<Bits>(static_cast<Bits>(lo) + scale_word(word, last)); });
  } else {
    const double low = lo;
    const double high = hi;
    const Bits ignored = high == 0 ? Patterns<T>::sign : 0;
    const Bits excluded = std::bit_cast<Bits>(hi) | ignored;
    stretch.fill_from_words([=, instead = std::bit_cast<Bits>(lo)](std::uint64_t word) {
      const double share = std::bit_cast<double>(Patterns<double>::one | (word >> 12)) - 1;
      const double value = low * (1 - share) + high * share;
      const auto bits = std::bit_cast<Bits>(static_cast<T>(std::min(std::max(value, low), high)));
      // The range excludes `hi`, but rounding can reach it. `lo` is used in that case.
      return (bits | ignored) == excluded ? instead : bits;
    });
  }
}

// The C library's logarithm differs between machines in its last bit, and this series does not.
double portable_log(double x) {
  int exponent = 0;
  const double fraction = std::frexp(x, &exponent);
  const double t = (fraction - 1) / (fraction + 1);
  double series = 0;
  for (int power = 31; power > 0; power -= 2) series = series * t * t + 1.0 / power;
  return 2 * t * series + exponent * std::numbers::ln2;
}

// This is Marsaglia's polar method, which draws points until one lies in the unit circle.
double standard_normal(std::uint64_t stream) {
  for (std::uint64_t attempt = 0;; ++attempt) {
    const std::uint64_t word = random_word(stream, attempt);
    const double u = (static_cast<std::int32_t>(word) + 0.5) * 0x1p-31;
    const double v = (static_cast<std::int32_t>(word >> 32) + 0.5) * 0x1p-31;
    if (const double s = u * u + v * v; s < 1) return u * std::sqrt(-2 * portable_log(s) / s);
  }
}

void fill_normal(const ValueSource& source, ElementType type, const Stretch& stretch) {
  const auto mean = load_element<double>(source.literals.data(), 0);
  const auto deviation = load_element<double>(source.literals.data(), 1);
  visit_element_type(type, [&]<class T>(T) {
    stretch.fill_from_words(
        [&](std::uint64_t word) { return static_cast<T>(mean + deviation * standard_normal(word)); });
  });
}

constexpr std::size_t edge_count = 32;

template <class T>
constexpr std::array<std::uint64_t, edge_count> edge_patterns() {
  std::array<std::uint64_t, edge_count> edges{};
  constexpr std::uint64_t sign = std::uint64_t{1} << (8 * sizeof(T) - 1);
  if constexpr (std::is_integral_v<T>) {
    constexpr std::uint64_t root = std::uint64_t{1} << (4 * sizeof(T));
    edges = {0,        1,        2,        3,
             7,        8,        31,       32,
             root / 2, root - 1, root,     sign / 2 - 1,
             sign / 2, sign - 2, sign - 1, 0x5555555555555555};
    for (std::size_t k = 0; k < edge_count / 2; ++k) edges[edge_count / 2 + k] = ~edges[k];
  } else {
    using P = Patterns<T>;
    constexpr std::uint64_t doubling = P::smallest_normal;
    constexpr std::uint64_t one = P::one;
    edges = {0,
             1,
             doubling - 1,
             doubling,
             doubling + 1,
             one - P::mantissa_bits * doubling,
             one - doubling,
             one - 1,
             one,
             one + 1,
             one + doubling,
             one + P::mantissa_bits * doubling,
             P::largest - 1,
             P::largest,
             P::infinity,
             P::nan};
    for (std::size_t k = 0; k < edge_count / 2; ++k) edges[edge_count / 2 + k] = edges[k] | sign;
  }
  return edges;
}

// Each aligned run of 32 elements holds every edge value. The order varies from run to run, so that two long inputs
// meet in every pair of values.
template <class T>
void fill_edges(const Stretch stretch) {
  static constexpr auto edges = edge_patterns<T>();
  for (std::size_t k = 0; k < stretch.count;) {
    const std::uint64_t word = random_word(stretch.stream, (stretch.first + k) / edge_count);
    for (std::size_t slot = (stretch.first + k) % edge_count; slot < edge_count && k < stretch.count; ++slot, ++k) {
      store_element(stretch.elements, k,
                    static_cast<BitsOf<T>>(edges[(slot * (word | 1) + (word >> 32)) % edge_count]));
    }
  }
}

WARPCHECK_VECTORISED void fill_stretch(const ValueSource& source, ElementType type, const Stretch stretch) {
  visit_element_type(type, [&]<class T>(T) {
    using Bits = BitsOf<T>;
    const char* literals = source.literals.data();
    if (source.kind == ValueSource::Kind::fill) {
      stretch.fill_from_words([value = load_element<Bits>(literals)](std::uint64_t) { return value; });
    } else if (source.kind == ValueSource::Kind::uniform) {
      fill_uniform(stretch, load_element<T>(literals, 0), load_element<T>(literals, 1));
    } else if (source.kind == ValueSource::Kind::bits || type == ElementType::boolean) {
      const Bits mask = type == ElementType::boolean ? 1 : std::numeric_limits<Bits>::max();
      stretch.fill_from_words([mask](std::uint64_t word) { return static_cast<Bits>(word & mask); });
    } else {
      fill_edges<T>(stretch);
    }
  });
}

}  // namespace

std::uint64_t random_stream(std::uint64_t seed, std::string_view name) {
  return random_word(digest_of(name).low, seed);
}

void generate(const ValueSource& source, ElementType type, std::uint64_t first, std::span<std::byte> into) {
  const std::size_t size = size_of(type);
  switch (source.kind) {
    case ValueSource::Kind::values:
      if (source.literals.copy(reinterpret_cast<char*>(into.data()), into.size(), first * size) == into.size()) return;
      throw std::logic_error("asked for more values than are listed");
    case ValueSource::Kind::file: return read_npy(source.file, type, first, into);
    case ValueSource::Kind::stored:
      return read_at(open_file(source.file, O_RDONLY).get(), first * size, into, source.file.native());
    case ValueSource::Kind::on_demand: return compute_on_demand(source, type, first, into);
    case ValueSource::Kind::fill:
    case ValueSource::Kind::uniform:
    case ValueSource::Kind::bits:
    case ValueSource::Kind::edges:
      return fill_stretch(source, type, {into.data(), into.size() / size, first, source.stream});
    case ValueSource::Kind::normal:
      return fill_normal(source, type, {into.data(), into.size() / size, first, source.stream});
    default: throw std::logic_error("these values need the host compiler");
  }
}

void save_npy(const fs::path& file, const Datum& datum, const ValueSource& source) {
  constexpr std::uint64_t chunk_elements = 1 << 18;
  const FileDescriptor output = open_file(file, O_WRONLY | O_CREAT | O_TRUNC);
  write_all(output.get(), npy_header(datum.type, datum.shape), file.native());
  std::vector<std::byte> chunk;
  for (std::uint64_t first = 0; first < datum.count; first += chunk_elements) {
    chunk.resize(std::min(chunk_elements, datum.count - first) * size_of(datum.type));
    generate(source, datum.type, first, chunk);
    write_all(output.get(), text_of(chunk), file.native());
  }
}

}  // namespace warpcheck
