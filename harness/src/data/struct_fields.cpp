#include "data/struct_fields.hpp"

#include <cstring>

namespace warpcheck {

void scatter_field(std::span<const std::byte> packed, std::span<std::byte> structs, std::uint64_t offset,
                   std::uint64_t stride) {
  const std::size_t count = structs.size() / stride;
  const std::size_t width = packed.size() / count;
  for (std::size_t n = 0; n < count; ++n) std::memcpy(&structs[n * stride + offset], &packed[n * width], width);
}

void gather_field(std::span<std::byte> packed, std::span<const std::byte> structs, std::uint64_t offset,
                  std::uint64_t stride) {
  const std::size_t count = structs.size() / stride;
  const std::size_t width = packed.size() / count;
  for (std::size_t n = 0; n < count; ++n) std::memcpy(&packed[n * width], &structs[n * stride + offset], width);
}

}  // namespace warpcheck
