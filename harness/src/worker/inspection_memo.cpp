#include "worker/inspection_memo.hpp"

#include "worker/wire.hpp"

namespace warpcheck {

void InspectionMemo::start_pass(const std::vector<Datum>& data, const Layout& layout, Poison poison) {
  data_ = &data;
  layout_ = &layout;
  poison_ = poison;
  for (std::vector<Entry>& entries : entries_) entries.resize(layout.pieces.size());
  datum_keys_.clear();
  // The archive holds every field, so no tolerance or source can be left out of the key.
  for (const Datum& datum : data)
    datum_keys_.push_back(datum.bytes() < piece_bytes ? Digest() : digest_of(archived(datum)));
}

PieceInspection InspectionMemo::inspect(std::size_t piece_index, std::span<std::byte> got) {
  const Piece& piece = layout_->pieces[piece_index];
  const Datum& datum = (*data_)[piece.datum];
  if (piece.bytes < piece_bytes) return inspect_piece(piece, datum, poison_, got);

  const Digest key = Hasher().add(datum_keys_[piece.datum]).add(piece.offset).add(digest_of(got)).digest();
  Entry& entry = entries_[poison_ == Poison::first ? 0 : 1][piece_index];
  if (entry.key == key) return entry.found;
  PieceInspection found = inspect_piece(piece, datum, poison_, got);
  // An inspection that found poison is not kept, because it holds a bit for each element.
  if (found.poisoned.empty()) entry = {key, found};
  return found;
}

}  // namespace warpcheck
