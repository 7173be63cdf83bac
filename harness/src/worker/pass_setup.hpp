#pragma once

#include <cstdint>
#include <optional>

#include "data/poison.hpp"

namespace warpcheck {

// A part of the memory that a kernel can reach: a datum, what lies on one side of it, or the scratch memory.
struct Zone {
  enum class Part { before, body, after, scratch };

  Part part = Part::body;
  std::size_t datum = 0;

  bool operator==(const Zone&) const = default;
};

constexpr std::uint64_t usual_margin_bytes = 512 << 10;

// The surroundings of a case's data in one pass. The outputs of a sound kernel do not depend on them.
struct PassSetup {
  Poison poison = Poison::nan;
  // One zone may hold another poison, to find out whether the kernel reads it.
  std::optional<Zone> odd_zone;
  Poison odd_poison = Poison::nan;

  // A page is larger than a buffer, so only one side of a buffer can meet unmapped memory at a time.
  std::optional<Zone::Part> fenced_side;
  std::optional<std::size_t> only_fenced_datum;
  // The least that is mapped on a side without a fence.
  std::uint64_t margin_bytes = usual_margin_bytes;
  bool poisons_margins = false;  // as far as the usual margin, and not only in the guard zones

  Poison poison_at(const Zone& zone) const { return zone == odd_zone ? odd_poison : poison; }
  bool has_fence_at(const Zone& zone) const {
    return zone.part == fenced_side && zone.datum == only_fenced_datum.value_or(zone.datum);
  }
};

}  // namespace warpcheck
