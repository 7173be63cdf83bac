#include "worker/layout.hpp"

#include <algorithm>

namespace warpcheck {

std::uint64_t guarded_bytes(const Datum& buffer) {
  constexpr std::uint64_t alignment = 256;
  return front_guard_bytes + (buffer.bytes() + alignment - 1) / alignment * alignment + back_guard_bytes;
}

Layout lay_out(const std::vector<Datum>& data, const std::vector<DeviceAddress>& addresses, Guards guards) {
  Layout layout;
  bool last_may_grow = false;
  for (std::size_t n = 0; n < data.size(); ++n) {
    // A copy must not span two allocations, even adjacent ones. Only guarded buffers share an allocation, so only they
    // can share a transfer.
    const bool guarded = guards == Guards::around_buffers && data[n].space == Datum::Space::buffer;
    const auto add = [&](Piece::Part part, std::uint64_t offset, std::uint64_t bytes, DeviceAddress address) {
      const Transfer* last = guarded && last_may_grow ? &layout.transfers.back() : nullptr;
      if (last == nullptr || last->address + last->bytes != address || last->bytes + bytes > transfer_bytes) {
        layout.transfers.push_back({.first_piece = layout.pieces.size(), .address = address});
      }
      layout.pieces.push_back({n, part, offset, bytes, address});
      layout.transfers.back().end_piece = layout.pieces.size();
      layout.transfers.back().bytes += bytes;
      last_may_grow = guarded;
    };
    const std::uint64_t bytes = data[n].bytes();
    if (guarded) add(Piece::Part::front_guard, 0, front_guard_bytes, addresses[n] - front_guard_bytes);
    for (std::uint64_t offset = 0; offset < bytes; offset += piece_bytes) {
      add(Piece::Part::body, offset, std::min(piece_bytes, bytes - offset), addresses[n] + offset);
    }
    if (guarded)
      add(Piece::Part::back_guard, 0, guarded_bytes(data[n]) - front_guard_bytes - bytes, addresses[n] + bytes);
  }
  return layout;
}

}  // namespace warpcheck
