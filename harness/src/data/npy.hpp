// Reads and writes NumPy's .npy files, versions 1 to 3. Each reader throws an InputError, without a position, if the
// file is damaged or holds another element type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/element_type.hpp"

namespace warpcheck {

struct NpyLayout {
  std::vector<std::uint64_t> shape;
  std::uint64_t count = 1;
  std::uint64_t data_offset = 0;
  bool big_endian = false;
};

// `start` is the beginning of a file of `file_size` bytes.
NpyLayout parse_npy_header(std::string_view start, std::uint64_t file_size, ElementType type);

NpyLayout inspect_npy(const std::filesystem::path& file, ElementType type);

// Fills `into` with the elements from `first` on.
void read_npy(const std::filesystem::path& file, ElementType type, std::uint64_t first, std::span<std::byte> into);

// Returns the header that precedes the packed elements in a version 1 file.
std::string npy_header(ElementType type, const std::vector<std::uint64_t>& shape);

}  // namespace warpcheck
