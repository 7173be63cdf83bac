#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "data/compare.hpp"
#include "data/error_sizes.hpp"
#include "support/hash.hpp"
#include "worker/layout.hpp"

namespace warpcheck {

// Finding the elements that hold the poison and measuring the errors are slow, so they are done only on suspicion.
enum class Scrutiny { verdict, poison, error_sizes };

struct WrongElement {
  std::uint64_t index = 0;
  std::string got;  // `got` and `expected` hold the element's raw bytes
  std::string expected;
};

struct LargestError {
  std::uint64_t ulp = 0;
  std::uint64_t index = 0;
};

// The result of inspecting one piece after a pass.
struct PieceInspection {
  Comparison comparison;
  std::uint64_t furthest = 0;  // the first element with the comparison's `max_ulp`, for values on demand
  WrongElement first_wrong;
  ErrorSizes errors;  // measured only on request, and for `nmse`
  WrongElement worst_wrong;
  std::uint64_t touched = 0;  // the number of elements, or guard bytes, that were wrongly modified
  WrongElement first_touched;
  std::vector<bool> poisoned;  // the elements that hold the poison; empty if none
  Digest digest;
};

// In a buffer of structs the poison stays only between the fields.
inline bool is_poisoned(const Piece& piece, const Datum& datum) {
  return piece.part == Zone::Part::body && (datum.is_output() || !datum.fields.empty());
}

// Fills `into` with the bytes that the piece must hold before a pass.
void fill_piece(const Piece& piece, const Datum& datum, std::span<std::byte> into);

// What a caller may have at hand already. It must be left empty for a datum with `where`.
struct PieceHints {
  std::span<const std::byte> expected;
  std::optional<Digest> digest;          // of the bytes as they came from the device
  std::optional<LargestError> if_right;  // set if these bytes are known to be right
};

// Checks the bytes that the piece held after a pass. May modify `got`, to zero masked-out elements and unify NaNs.
PieceInspection inspect_piece(const Piece& piece, const Datum& datum, std::span<std::byte> got,
                              const PieceHints& hints = {}, Scrutiny scrutiny = Scrutiny::verdict);

}  // namespace warpcheck
