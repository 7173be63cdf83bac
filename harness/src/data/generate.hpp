#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "model/datum.hpp"

namespace warpcheck {

std::uint64_t random_stream(std::uint64_t seed, std::string_view name);

// Fills `into`, which must be aligned for the type, with the elements from index `first` on. Any range can be generated
// independently, on any thread, and has the same bits on every machine. The source must have values, and must not be
// computed.
void generate(const ValueSource& source, ElementType type, std::uint64_t first, std::span<std::byte> into);

// Writes the source's values, with the datum's type and shape, as a .npy file.
void save_npy(const std::filesystem::path& file, const Datum& datum, const ValueSource& source);

}  // namespace warpcheck
