#include "worker/right_pieces.hpp"

#include <utility>

#include "support/archive.hpp"

namespace warpcheck {

WARPCHECK_ARCHIVED(LargestError, ulp, index)

namespace {

// Outputs that vary from run to run must not make the entry grow for ever.
constexpr std::size_t most_pieces = 1 << 18;

Digest key_of(const Piece& piece, const Digest& bytes) { return Hasher().add(piece.offset).add(bytes).digest(); }

}  // namespace

RightPieces::RightPieces(const Datum& datum, const Digest& key)
    : cache_(datum.expect.values.on_demand.cache), key_(key) {
  if (auto entry = cache_.read(key_)) errors_ = unarchived<decltype(errors_)>(std::move(*entry));
  if (errors_.size() > most_pieces) errors_.clear();
}

std::optional<LargestError> RightPieces::find(const Piece& piece, const Digest& bytes) const {
  const std::lock_guard lock(mutex_);
  const auto found = errors_.find(key_of(piece, bytes));
  return found == errors_.end() ? std::nullopt : std::optional(found->second);
}

void RightPieces::add(const Piece& piece, const Digest& bytes, const LargestError& error) {
  const std::lock_guard lock(mutex_);
  has_grown_ |= errors_.try_emplace(key_of(piece, bytes), error).second;
}

void RightPieces::save() {
  if (std::exchange(has_grown_, false)) cache_.write(key_, archived(errors_));
}

}  // namespace warpcheck
