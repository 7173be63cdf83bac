#include "worker/piece_inspection.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <cwchar>

#include "data/generate.hpp"
#include "support/files.hpp"

namespace warpcheck {
namespace {

// Each guard gets a different pattern, so that copying one guard onto another is detected. The negative and positive
// patterns differ in every bit.
std::span<const std::byte> guard_pattern(const Piece& piece, bool negative) {
  constexpr std::size_t starts = 4093;
  static const auto patterns = [] {
    std::array<std::vector<std::byte>, 2> both;
    both[0].resize(starts + 2 * back_guard_bytes);
    generate({.kind = ValueSource::Kind::bits}, ElementType::u8, 0, both[0]);
    for (std::byte& byte : both[0]) {
      // Avoid 0x00 and 0xFF, which are the bytes that most stray writes hold.
      byte = std::byte(0x81 + std::to_integer<int>(byte) % 0x7D);
      both[1].push_back(~byte);
    }
    return both;
  }();
  const std::size_t start = (2 * piece.datum + (piece.part == Piece::Part::back_guard ? 1 : 0)) * 613 % starts;
  return std::span(patterns[negative ? 0 : 1]).subspan(start, piece.bytes);
}

// The bits to set and to clear in each 8 bytes, to turn each element into a signalling NaN.
struct NanBits {
  std::uint64_t set = 0;
  std::uint64_t clear = 0;
};

std::optional<NanBits> signalling_nan_bits(ElementType type) {
  if (type == ElementType::f64) return NanBits{0x7FF0'0000'0000'0000, 0x0008'0000'0000'0000};
  if (type == ElementType::f32) return NanBits{0x7F80'0000'7F80'0000, 0x0040'0000'0040'0000};
  if (type == ElementType::f16) return NanBits{0x7C00'7C00'7C00'7C00, 0x0200'0200'0200'0200};
  if (type == ElementType::bf16) return NanBits{0x7F81'7F81'7F81'7F81, 0x0040'0040'0040'0040};
  return std::nullopt;
}

// Floating-point guards hold signalling NaNs under the first poison: a stray `+=` can be lost to rounding in any
// number, but all arithmetic changes a signalling NaN. They hold numbers under the second poison, because a store that
// depends on a comparison would never happen with a NaN.
void fill_guard(const Piece& piece, ElementType type, Poison poison, std::span<std::byte> into) {
  const std::optional<NanBits> nan = signalling_nan_bits(type);
  const bool is_first = poison == Poison::first;
  const bool negative = nan ? !is_first : is_first;  // negative floats also reveal a stray ReLU
  std::ranges::copy(guard_pattern(piece, negative), into.begin());
  if (!nan || !is_first) return;
  const auto mark = [&](std::size_t at, std::size_t bytes) {
    std::uint64_t word = 0;
    std::memcpy(&word, &into[at], bytes);
    word = (word | nan->set) & ~nan->clear;
    std::memcpy(&into[at], &word, bytes);
  };
  const std::size_t whole = into.size() / 8 * 8;
  for (std::size_t at = 0; at < whole; at += 8) mark(at, 8);
  if (whole < into.size()) mark(whole, into.size() - whole);
}

std::span<std::byte> scratch_space(std::vector<std::byte>& space, std::size_t bytes) {
  if (space.size() < bytes) space.resize(bytes);
  return std::span(space).first(bytes);
}

class PieceInspector {
 public:
  PieceInspector(const Piece& piece, const Datum& datum, Poison poison, std::span<std::byte> got)
      : piece_(piece),
        datum_(datum),
        poison_(poison),
        got_(got),
        size_(piece.part == Piece::Part::body ? size_of(datum.type) : 1),
        first_(piece.offset / size_),
        count_(got.size() / size_) {}

  PieceInspection inspect(const PieceHints& hints, Scrutiny scrutiny) {
    if (piece_.part != Piece::Part::body || datum_.expect.kind == Expectation::Kind::unchanged) {
      find_touched();
    } else if (datum_.expect.kind != Expectation::Kind::ignored) {
      if (datum_.expect.where) apply_mask();
      if (datum_.is_output()) find_poison();
      if (datum_.expect.kind == Expectation::Kind::values)
        compare_with(hints.expected.empty() ? expected_values() : hints.expected, scrutiny);
      const bool has_changed = !datum_.expect.is_deterministic && unify_nans(datum_.type, got_);
      found_.digest = hints.digest && !has_changed ? *hints.digest : digest_of(got_);
    }
    return std::move(found_);
  }

 private:
  std::span<std::byte> other_values() const {
    thread_local std::vector<std::byte> space;
    return scratch_space(space, got_.size());
  }

  WrongElement element_at(std::uint64_t index, std::span<const std::byte> expected) const {
    const std::size_t at = (index - first_) * size_;
    return {index, std::string(text_of(got_.subspan(at, size_))), std::string(text_of(expected.subspan(at, size_)))};
  }

  bool is_masked_in(std::size_t n) const { return !mask_.empty() && mask_[n] != std::byte{0}; }

  void find_touched() {
    const std::span<std::byte> before = other_values();
    fill_piece(piece_, datum_, poison_, before);
    if (std::memcmp(before.data(), got_.data(), got_.size()) == 0) return;
    for (std::size_t n = 0; n < count_; ++n) {
      if (is_masked_in(n) || std::memcmp(&before[n * size_], &got_[n * size_], size_) == 0) continue;
      if (found_.touched++ == 0) found_.first_touched = element_at(first_ + n, before);
    }
  }

  // Zeroes the elements outside `where`, so that they hash alike in every pass, never look like poison, and compare
  // equal.
  void zero_masked_out(std::span<std::byte> values) const {
    for (std::size_t n = 0; n < mask_.size(); ++n) {
      if (!is_masked_in(n)) std::memset(&values[n * size_], 0, size_);
    }
  }

  void apply_mask() {
    thread_local std::vector<std::byte> space;
    mask_ = scratch_space(space, count_);
    generate(datum_.expect.mask, ElementType::boolean, first_, mask_);
    find_touched();
    zero_masked_out(got_);
  }

  void find_poison() {
    std::array<wchar_t, 2> pattern{};
    std::memset(pattern.data(), static_cast<int>(poison_), sizeof pattern);
    // wmemchr is the C library's vectorised search for four bytes.
    const auto* words = reinterpret_cast<const wchar_t*>(got_.data());
    if (size_ >= sizeof(wchar_t) && std::wmemchr(words, pattern[0], got_.size() / sizeof(wchar_t)) == nullptr) return;
    for (std::size_t n = 0; n < count_; ++n) {
      if (got_[n * size_] != std::byte(poison_) || std::memcmp(&got_[n * size_], pattern.data(), size_) != 0) continue;
      found_.poisoned.resize(count_);
      found_.poisoned[n] = true;
    }
  }

  std::span<const std::byte> expected_values() const {
    const std::span<std::byte> expected = other_values();
    generate(datum_.expect.values, datum_.type, first_, expected);
    zero_masked_out(expected);
    return expected;
  }

  void compare_with(std::span<const std::byte> expected, Scrutiny scrutiny) {
    const Tolerance& tolerance = datum_.expect.tolerance;
    found_.comparison = compare(datum_.type, tolerance, got_, expected, first_);
    if (found_.comparison.differing > 0) found_.first_wrong = element_at(found_.comparison.first, expected);
    if (scrutiny == Scrutiny::verdict && !tolerance.nmse) return;
    found_.errors = ErrorSizes::of(datum_.type, tolerance, got_, expected, first_);
    found_.worst_wrong = element_at(found_.errors.worst, expected);
  }

  const Piece& piece_;
  const Datum& datum_;
  Poison poison_;
  std::span<std::byte> got_;
  std::size_t size_;
  std::uint64_t first_;
  std::size_t count_;
  std::span<std::byte> mask_;
  PieceInspection found_;
};

}  // namespace

void fill_piece(const Piece& piece, const Datum& datum, Poison poison, std::span<std::byte> into) {
  if (piece.part != Piece::Part::body) {
    fill_guard(piece, datum.type, poison, into);
  } else if (is_poisoned(piece, datum)) {
    std::memset(into.data(), static_cast<int>(poison), into.size());
  } else {
    generate(datum.initial, datum.type, piece.offset / size_of(datum.type), into);
  }
}

PieceInspection inspect_piece(const Piece& piece, const Datum& datum, Poison poison, std::span<std::byte> got,
                              const PieceHints& hints, Scrutiny scrutiny) {
  return PieceInspector(piece, datum, poison, got).inspect(hints, scrutiny);
}

}  // namespace warpcheck
