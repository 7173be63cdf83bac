#include "worker/inspection_memo.hpp"

#include <algorithm>

#include "support/errors.hpp"
#include "worker/wire.hpp"

namespace warpcheck {

void InspectionMemo::begin_pass(const std::vector<Datum>& data, const Layout& layout) {
  data_ = &data;
  layout_ = &layout;
  if (!datum_keys_.empty()) return;
  entries_.resize(layout.pieces.size());
  // The archive holds every field, so no tolerance or source can be left out of the key. A small datum is not worth
  // recognising in a later case.
  for (const Datum& datum : data)
    datum_keys_.push_back(datum.bytes() < piece_bytes ? Digest{0, ++small_data_seen_} : digest_of(archived(datum)));

  right_pieces_.clear();
  for (std::size_t n = 0; n < data.size(); ++n) {
    if (data[n].expect.values.kind == ValueSource::Kind::on_demand)
      right_pieces_.try_emplace(n, data[n], datum_keys_[n]);
  }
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

PieceInspection InspectionMemo::inspect(std::size_t piece_index, std::span<std::byte> got, Scrutiny scrutiny) {
  const Piece& piece = layout_->pieces[piece_index];
  const Datum& datum = (*data_)[piece.datum];
  // What guards and masked elements must hold depends on the poison.
  if (piece.part != Zone::Part::body || datum.expect.where || scrutiny == Scrutiny::error_sizes)
    return inspect_piece(piece, datum, got, {}, scrutiny);

  const Digest bytes = digest_of(got);
  Entry& entry = entries_[piece_index];
  const bool is_same = entry.datum == datum_keys_[piece.datum] && entry.offset == piece.offset && entry.bytes == bytes;
  if (is_same && scrutiny == Scrutiny::verdict) return entry.found;
  PieceHints hints{.digest = bytes};
  if (const auto file = expected_files_.find(datum.expect.values.file); file != expected_files_.end())
    hints.expected = file->second.bytes().subspan(piece.offset, piece.bytes);
  const auto right = right_pieces_.find(piece.datum);
  if (right != right_pieces_.end()) hints.if_right = right->second.find(piece, bytes);
  PieceInspection found = inspect_piece(piece, datum, got, hints, scrutiny);
  if (right != right_pieces_.end() && found.comparison.differing == 0)
    right->second.add(piece, bytes, {found.comparison.max_ulp, found.furthest});
  if (scrutiny == Scrutiny::verdict) entry = {datum_keys_[piece.datum], piece.offset, bytes, found};
  return found;
}

void InspectionMemo::end_pass() {
  for (auto& [datum, pieces] : right_pieces_) pieces.save();
}

}  // namespace warpcheck
