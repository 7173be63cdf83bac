#pragma once

#include <array>
#include <map>
#include <vector>

#include "support/mapped_file.hpp"
#include "worker/piece_inspection.hpp"

namespace warpcheck {

// Remembers the inspections of large pieces. Most toolkits produce the same bytes for a case, and hashing a piece costs
// less than inspecting it again.
class InspectionMemo {
 public:
  // `data` and `layout` must outlive the pass.
  void start_pass(const std::vector<Datum>& data, const Layout& layout, Poison poison);
  // Works like inspect_piece(). Several threads may call it at once for different pieces.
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
  // Large expected values stay mapped from pass to pass, since reading them again would cost more than comparing.
  std::map<fs::path, MappedFile> expected_files_;
  std::array<std::vector<Entry>, 2> entries_;  // for each poison, the last inspection of each piece
};

}  // namespace warpcheck
