#include "support/hash.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "support/files.hpp"

namespace warpcheck {

std::string Digest::hex() const { return fmt::format("{:016x}{:016x}", high, low); }

Digest digest_of(std::span<const std::byte> bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.high64, hash.low64};
}

Digest digest_of(std::string_view text) { return digest_of(bytes_of(text)); }

Digest digest_of_file(const std::filesystem::path& path) {
  const FileDescriptor file = open_file(path, O_RDONLY);
  const std::uint64_t size = fs::file_size(path);
  std::vector<std::byte> block(std::min<std::uint64_t>(size, 1 << 20));
  Hasher blocks;
  for (std::uint64_t offset = 0; offset < size; offset += block.size()) {
    block.resize(std::min<std::uint64_t>(block.size(), size - offset));
    read_at(file.get(), offset, block, path.native());
    blocks.add(digest_of(block));
  }
  return blocks.digest();
}

Hasher& Hasher::add(std::string_view text) {
  add(text.size());
  fields_ += text;
  return *this;
}

Hasher& Hasher::add(std::uint64_t number) {
  fields_ += text_of(std::as_bytes(std::span(&number, 1)));
  return *this;
}

Hasher& Hasher::add(const std::vector<std::string>& texts) {
  add(texts.size());
  for (const std::string& text : texts) add(text);
  return *this;
}

}  // namespace warpcheck
