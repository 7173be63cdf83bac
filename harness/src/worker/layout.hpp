#pragma once

#include <cstdint>
#include <vector>

#include "device/device.hpp"
#include "model/datum.hpp"

namespace warpcheck {

// Data is copied and inspected in pieces of at most this size, which bounds the host memory needed. Changing the size
// changes output_hash.
constexpr std::uint64_t piece_bytes = 1 << 20;
constexpr std::uint64_t front_guard_bytes = 1024;
constexpr std::uint64_t back_guard_bytes = 4096;
constexpr std::uint64_t transfer_bytes = piece_bytes + 4 * back_guard_bytes;

struct Piece {
  enum class Part { front_guard, body, back_guard };

  std::size_t datum = 0;
  Part part = Part::body;
  std::uint64_t offset = 0;  // of a body, within its datum
  std::uint64_t bytes = 0;
  DeviceAddress address = 0;
};

// Neighbouring pieces that one copy moves. All the buffers of a small case are one transfer.
struct Transfer {
  std::size_t first_piece = 0;
  std::size_t end_piece = 0;
  DeviceAddress address = 0;
  std::uint64_t bytes = 0;
};

enum class Guards { around_buffers, none };

struct Layout {
  std::vector<Piece> pieces;  // in the order of the data
  std::vector<Transfer> transfers;
};

// Returns the size of a buffer with its guards, padded so that the next buffer stays aligned.
std::uint64_t guarded_bytes(const Datum& buffer);

// `addresses` holds the address of each datum's first element.
Layout lay_out(const std::vector<Datum>& data, const std::vector<DeviceAddress>& addresses, Guards guards);

}  // namespace warpcheck
