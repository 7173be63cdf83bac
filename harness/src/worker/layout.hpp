#pragma once

#include <cstdint>
#include <vector>

#include "worker/execution.hpp"
#include "worker/pass_setup.hpp"

namespace warpcheck {

// Data is copied and inspected in pieces of at most this size, which bounds the host memory needed. Changing the size
// changes output_hash.
constexpr std::uint64_t piece_bytes = 1 << 20;
constexpr std::uint64_t front_guard_bytes = 1024;
constexpr std::uint64_t back_guard_bytes = 4096;
constexpr std::uint64_t transfer_bytes = piece_bytes + 4 * back_guard_bytes;

// Where a datum lies, and how much guard zone it has on each side.
struct Placement {
  DeviceAddress address = 0;
  std::uint64_t bytes_before = 0;
  std::uint64_t bytes_after = 0;
};

// A guard zone, or a part of a datum's body.
struct Piece : Zone {
  std::uint64_t offset = 0;  // of a body, within its datum
  std::uint64_t bytes = 0;
  DeviceAddress address = 0;
  Poison poison = Poison::nan;
  std::uint64_t staging_offset = 0;
};

// Pieces that are copied together, with one wait. All the data of a small case is one transfer.
struct Transfer {
  std::size_t first_piece = 0;
  std::size_t end_piece = 0;
  std::uint64_t bytes = 0;
};

struct Layout {
  std::vector<Piece> pieces;  // in the order of the data, and equally many in every pass of a case
  std::vector<Transfer> transfers;
};

// The fenced memory that holds one buffer.
struct Region {
  DeviceAddress start = 0;
  std::uint64_t bytes = 0;
};

std::uint64_t region_bytes_for(const Datum& buffer, const PassSetup& setup);
// A buffer with a fence behind it ends as near to that as its alignment allows.
Placement placement_in(const Region& region, const Execution& execution, std::size_t buffer, const PassSetup& setup);

Layout lay_out(const std::vector<Datum>& data, const std::vector<Placement>& placements, const PassSetup& setup);

}  // namespace warpcheck
