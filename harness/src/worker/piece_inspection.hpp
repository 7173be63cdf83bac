#pragma once

#include <span>
#include <string>
#include <vector>

#include "data/compare.hpp"
#include "support/hash.hpp"
#include "worker/layout.hpp"

namespace warpcheck {

// Passes take turns with these, since either one could be the right answer. They differ in every bit. As floats one is
// huge and the other tiny, so a stray addition that rounds away in the first shows in the second.
enum class Poison : std::uint8_t { first = 0xCD, second = 0x32 };

struct WrongElement {
  std::uint64_t index = 0;
  std::string got;  // the bytes of each
  std::string expected;
};

// What one piece held after a pass.
struct PieceInspection {
  Comparison comparison;
  WrongElement first_wrong;
  WrongElement worst_wrong;
  std::uint64_t touched = 0;  // elements, or bytes of a guard, that had to stay as they were
  WrongElement first_touched;
  std::vector<bool> poisoned;  // the elements that hold the poison; empty if none
  Digest digest;
};

inline bool is_poisoned(const Piece& piece, const Datum& datum) {
  return piece.part == Piece::Part::body && datum.is_output();
}

// What the piece holds before a pass.
void fill_piece(const Piece& piece, const Datum& datum, Poison poison, std::span<std::byte> into);

// Spoils `got`.
PieceInspection inspect_piece(const Piece& piece, const Datum& datum, Poison poison, std::span<std::byte> got);

}  // namespace warpcheck
