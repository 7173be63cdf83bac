#include "support/mapped_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include "support/errors.hpp"

namespace warpcheck {

MappedFile::MappedFile(const fs::path& path) {
  const std::size_t size = fs::file_size(path);
  void* start = mmap(nullptr, size, PROT_READ, MAP_SHARED, open_file(path, O_RDONLY).get(), 0);
  if (start == MAP_FAILED) throw_errno("cannot read " + path.string());
  bytes_ = {static_cast<std::byte*>(start), size};
}

MappedFile::~MappedFile() { munmap(bytes_.data(), bytes_.size()); }

}  // namespace warpcheck
