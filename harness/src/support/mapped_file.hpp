#pragma once

#include <cstddef>
#include <span>

#include "support/files.hpp"

namespace warpcheck {

// A file's bytes in memory, read-only. The file must not shrink meanwhile.
class MappedFile {
 public:
  explicit MappedFile(const fs::path& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::span<const std::byte> bytes() const { return bytes_; }

 private:
  std::span<std::byte> bytes_;
};

}  // namespace warpcheck
