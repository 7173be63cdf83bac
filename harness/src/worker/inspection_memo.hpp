#pragma once

#include <array>
#include <vector>

#include "worker/piece_inspection.hpp"

namespace warpcheck {

// Most toolkits give a case the same bytes, and hashing a large piece costs less than judging it again.
class InspectionMemo {
 public:
  // Both must outlive the pass.
  void start_pass(const std::vector<Datum>& data, const Layout& layout, Poison poison);
  // As inspect_piece. Several threads may call it, each for other pieces.
  PieceInspection inspect(std::size_t piece_index, std::span<std::byte> got);

 private:
  struct Entry {
    Digest key;
    PieceInspection found;
  };

  const std::vector<Datum>* data_ = nullptr;
  const Layout* layout_ = nullptr;
  Poison poison_ = Poison::first;
  std::vector<Digest> datum_keys_;
  std::array<std::vector<Entry>, 2> entries_;  // for each poison, the last findings of each piece
};

}  // namespace warpcheck
