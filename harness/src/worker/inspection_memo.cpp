#include "worker/inspection_memo.hpp"

#include <algorithm>

#include "support/errors.hpp"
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

  std::erase_if(expected_files_, [&](const auto& entry) {
    return std::ranges::none_of(data, [&](const Datum& datum) { return datum.expect.values.file == entry.first; });
  });
  for (const Datum& datum : data) {
    const ValueSource& values = datum.expect.values;
    if (values.kind != ValueSource::Kind::stored || datum.bytes() < piece_bytes) continue;
    if (expected_files_.try_emplace(values.file, values.file).first->second.bytes().size() != datum.bytes())
      throw HostError(values.file.string() + " is cut short");
  }
}

PieceInspection InspectionMemo::inspect(std::size_t piece_index, std::span<std::byte> got) {
  const Piece& piece = layout_->pieces[piece_index];
  const Datum& datum = (*data_)[piece.datum];
  if (piece.bytes < piece_bytes) return inspect_piece(piece, datum, poison_, got);

  PieceHints hints{.digest = digest_of(got)};
  const Digest key = Hasher().add(datum_keys_[piece.datum]).add(piece.offset).add(*hints.digest).digest();
  Entry& entry = entries_[poison_ == Poison::first ? 0 : 1][piece_index];
  if (entry.key == key) return entry.found;
  if (const auto file = expected_files_.find(datum.expect.values.file); file != expected_files_.end())
    hints.expected = file->second.bytes().subspan(piece.offset, piece.bytes);
  PieceInspection found = inspect_piece(piece, datum, poison_, got, datum.expect.where ? PieceHints() : hints);
  // An inspection that found poison is not kept, because it holds a bit for each element.
  if (found.poisoned.empty()) entry = {key, found};
  return found;
}

}  // namespace warpcheck
