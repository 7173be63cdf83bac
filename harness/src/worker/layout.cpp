#include "worker/layout.hpp"

#include <algorithm>

namespace warpcheck {
namespace {

std::uint64_t rounded_up_to(std::uint64_t step, std::uint64_t bytes) { return (bytes + step - 1) / step * step; }

}  // namespace

std::uint64_t region_bytes_for(const Datum& buffer, const PassSetup& setup) {
  return rounded_up_to(fenced_page_bytes, buffer.bytes() + 2 * setup.margin_bytes);
}

Placement placement_in(const Region& region, const Execution& execution, std::size_t buffer, const PassSetup& setup) {
  const Datum& datum = execution.data[buffer];
  std::uint64_t offset = setup.has_fence_at({Zone::Part::before, buffer}) ? 0 : setup.margin_bytes;
  if (setup.has_fence_at({Zone::Part::after, buffer}))
    offset = region.bytes - rounded_up_to(alignment_of(datum.name, execution.launches), datum.bytes());
  const std::uint64_t slack = -datum.bytes() % texture_alignment;
  return {region.start + offset, std::min(offset, front_guard_bytes),
          std::min(region.bytes - offset - datum.bytes(), slack + back_guard_bytes)};
}

Layout lay_out(const std::vector<Datum>& data, const std::vector<Placement>& placements, const PassSetup& setup) {
  Layout layout;
  for (std::size_t n = 0; n < data.size(); ++n) {
    const auto add = [&](Zone::Part part, std::uint64_t offset, std::uint64_t bytes, DeviceAddress address) {
      if (layout.transfers.empty() || layout.transfers.back().bytes + bytes > transfer_bytes)
        layout.transfers.push_back({.first_piece = layout.pieces.size()});
      Transfer& transfer = layout.transfers.back();
      layout.pieces.push_back({{part, n}, offset, bytes, address, setup.poison_at({part, n}), transfer.bytes});
      transfer.end_piece = layout.pieces.size();
      transfer.bytes += bytes;
    };
    const auto [address, bytes_before, bytes_after] = placements[n];
    const std::uint64_t bytes = data[n].bytes();
    add(Zone::Part::before, 0, bytes_before, address - bytes_before);
    for (std::uint64_t offset = 0; offset < bytes; offset += piece_bytes)
      add(Zone::Part::body, offset, std::min(piece_bytes, bytes - offset), address + offset);
    add(Zone::Part::after, 0, bytes_after, address + bytes);
    // The next datum must be aligned in the host's memory too.
    layout.transfers.back().bytes = rounded_up_to(64, layout.transfers.back().bytes);
  }
  return layout;
}

}  // namespace warpcheck
