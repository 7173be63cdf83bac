#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace warpcheck {

// Returns the bytes as one zstd frame with a checksum.
std::string compressed(std::string_view bytes);

// Returns nullopt if the frame is damaged, or holds more than `limit` bytes.
std::optional<std::string> decompressed(std::string_view frame, std::uint64_t limit);

}  // namespace warpcheck
