#include "worker/piece_inspection.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "data/generate.hpp"
#include "support/files.hpp"

namespace warpcheck {
namespace {

// Each guard gets a different pattern, so that copying one guard onto another is detected.
std::span<const std::byte> guard_pattern(const Piece& piece) {
  constexpr std::size_t starts = 4093;
  static const auto pattern = [] {
    std::vector<std::byte> bytes(starts + 2 * back_guard_bytes);
    generate({.kind = ValueSource::Kind::bits}, ElementType::u8, 0, bytes);
    // Avoid 0x00 and 0xFF, which are the bytes that most stray writes hold.
    for (std::byte& byte : bytes) byte = std::byte(0x81 + std::to_integer<int>(byte) % 0x7D);
    return bytes;
  }();
  const std::size_t start = (2 * piece.datum + (piece.part == Zone::Part::after ? 1 : 0)) * 613 % starts;
  return std::span(pattern).subspan(start, piece.bytes);
}

// The first poison of a guard is its pattern. Among floats, that gives the sign and the payload of a signalling NaN.
void fill_guard(const Piece& piece, const Datum& buffer, std::span<std::byte> into) {
  if (piece.poison != Poison::nan)
    return fill_with_word(poison_word(buffer.type, poison_of_guards(buffer, piece.poison)), into);
  std::ranges::copy(guard_pattern(piece), into.begin());
  if (is_floating(buffer.type)) make_signalling_nans(buffer.type, into);
}

std::span<std::byte> scratch_space(std::vector<std::byte>& space, std::size_t bytes) {
  if (space.size() < bytes) space.resize(bytes);
  return std::span(space).first(bytes);
}

class PieceInspector {
 public:
  PieceInspector(const Piece& piece, const Datum& datum, std::span<std::byte> got)
      : piece_(piece),
        datum_(datum),
        got_(got),
        size_(piece.part == Zone::Part::body ? size_of(datum.type) : 1),
        first_(piece.offset / size_),
        count_(got.size() / size_) {}

  PieceInspection inspect(const PieceHints& hints, Scrutiny scrutiny) {
    if (piece_.part != Zone::Part::body || datum_.expect.kind == Expectation::Kind::unchanged) {
      find_touched();
    } else if (datum_.expect.kind != Expectation::Kind::ignored) {
      if (datum_.expect.where) apply_mask();
      if (scrutiny == Scrutiny::poison && datum_.is_output()) find_poison();
      if (hints.if_right) {
        found_.comparison.max_ulp = hints.if_right->ulp;
        found_.furthest = hints.if_right->index;
      } else if (datum_.expect.kind == Expectation::Kind::values) {
        compare_with(hints.expected.empty() ? expected_values() : hints.expected, scrutiny);
      }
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
    fill_piece(piece_, datum_, before);
    if (std::memcmp(before.data(), got_.data(), got_.size()) == 0) return;
    for (std::size_t n = 0; n < count_; ++n) {
      if (is_masked_in(n) || std::memcmp(&before[n * size_], &got_[n * size_], size_) == 0) continue;
      if (found_.touched++ == 0) found_.first_touched = element_at(first_ + n, before);
    }
  }

  // Zeroes the elements outside `where`, so that they hash alike in every pass and compare equal.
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
    std::array<std::byte, 8> poison{};
    fill_piece(piece_, datum_, poison);
    for (std::size_t n = 0; n < count_; ++n) {
      if (got_[n * size_] != poison[0] || std::memcmp(&got_[n * size_], poison.data(), size_) != 0) continue;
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

  // Halving keeps to the vectorised comparison.
  void find_furthest(std::span<const std::byte> expected) {
    std::size_t start = 0;
    for (std::size_t count = count_; count > 1;) {
      const std::size_t half = count / 2;
      const auto part = [&](std::span<const std::byte> all) { return all.subspan(start * size_, half * size_); };
      const bool is_inside = compare(datum_.type, datum_.expect.tolerance, part(got_), part(expected), 0).max_ulp ==
                             found_.comparison.max_ulp;
      start += is_inside ? 0 : half;
      count = is_inside ? half : count - half;
    }
    found_.furthest = first_ + start;
  }

  void compare_with(std::span<const std::byte> expected, Scrutiny scrutiny) {
    const Tolerance& tolerance = datum_.expect.tolerance;
    found_.comparison = compare(datum_.type, tolerance, got_, expected, first_);
    if (found_.comparison.differing > 0) found_.first_wrong = element_at(found_.comparison.first, expected);
    if (found_.comparison.max_ulp > 0 && datum_.expect.values.kind == ValueSource::Kind::on_demand)
      find_furthest(expected);
    if (scrutiny != Scrutiny::error_sizes && !tolerance.nmse) return;
    found_.errors = ErrorSizes::of(datum_.type, tolerance, got_, expected, first_);
    found_.worst_wrong = element_at(found_.errors.worst, expected);
  }

  const Piece& piece_;
  const Datum& datum_;
  std::span<std::byte> got_;
  std::size_t size_;
  std::uint64_t first_;
  std::size_t count_;
  std::span<std::byte> mask_;
  PieceInspection found_;
};

}  // namespace

void fill_piece(const Piece& piece, const Datum& datum, std::span<std::byte> into) {
  if (piece.part != Zone::Part::body) {
    fill_guard(piece, datum, into);
  } else if (is_poisoned(piece, datum)) {
    fill_with_word(poison_word(datum.type, piece.poison), into);
  } else {
    generate(datum.initial, datum.type, piece.offset / size_of(datum.type), into);
  }
}

PieceInspection inspect_piece(const Piece& piece, const Datum& datum, std::span<std::byte> got, const PieceHints& hints,
                              Scrutiny scrutiny) {
  return PieceInspector(piece, datum, got).inspect(hints, scrutiny);
}

}  // namespace warpcheck
