#pragma once

#include <map>
#include <vector>

#include "support/mapped_file.hpp"
#include "worker/piece_inspection.hpp"
#include "worker/right_pieces.hpp"

namespace warpcheck {

// Remembers the last inspection of each piece. The passes of a case mostly leave the same bytes, and so do its
// toolkits, and hashing a piece costs less than inspecting it again.
class InspectionMemo {
 public:
  void begin_case() { datum_keys_.clear(); }
  // `data` and `layout` must outlive the pass.
  void begin_pass(const std::vector<Datum>& data, const Layout& layout);
  // Works like inspect_piece(). Several threads may call it at once for different pieces.
  PieceInspection inspect(std::size_t piece_index, std::span<std::byte> got, Scrutiny scrutiny);
  void end_pass();

 private:
  struct Entry {
    Digest datum;
    std::uint64_t offset = 0;
    Digest bytes;
    PieceInspection found;
  };

  const std::vector<Datum>* data_ = nullptr;
  const Layout* layout_ = nullptr;
  std::vector<Digest> datum_keys_;
  std::uint64_t small_data_seen_ = 0;
  // Large expected values stay mapped from pass to pass, since reading them again would cost more than comparing.
  std::map<fs::path, MappedFile> expected_files_;
  std::map<std::size_t, RightPieces> right_pieces_;  // by datum
  std::vector<Entry> entries_;
};

}  // namespace warpcheck
