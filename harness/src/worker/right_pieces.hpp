#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "support/cache.hpp"
#include "worker/piece_inspection.hpp"

namespace warpcheck {

// Remembers, in the cache, which bytes have been right for a datum whose values are computed on demand. Toolkits and
// GPUs mostly give the same bytes, so they share the work of the reference although its values are never stored.
class RightPieces {
 public:
  RightPieces(const Datum& datum, const Digest& key);

  // Several threads may call these two at once.
  std::optional<LargestError> find(const Piece& piece, const Digest& bytes) const;
  void add(const Piece& piece, const Digest& bytes, const LargestError& error);
  void save();

 private:
  Cache cache_;
  Digest key_;
  mutable std::mutex mutex_;
  std::map<Digest, LargestError> errors_;
  bool has_grown_ = false;
};

}  // namespace warpcheck
