#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace warpcheck {

// These copy one field between an array of structs of `stride` bytes and a packed array of only that field.
void scatter_field(std::span<const std::byte> packed, std::span<std::byte> structs, std::uint64_t offset,
                   std::uint64_t stride);
void gather_field(std::span<std::byte> packed, std::span<const std::byte> structs, std::uint64_t offset,
                  std::uint64_t stride);

}  // namespace warpcheck
