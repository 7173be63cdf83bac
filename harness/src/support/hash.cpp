#include "support/hash.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "support/files.hpp"
#include "support/parallel.hpp"

namespace warpcheck {
namespace {

Digest digest_by_blocks(std::uint64_t size, const std::function<Digest(std::uint64_t, std::size_t)>& digest_of_block) {
  constexpr std::uint64_t block = 1 << 20;
  std::vector<Digest> digests((size + block - 1) / block);
  const auto threads = static_cast<unsigned>(std::min<std::size_t>(core_count(), digests.size() / 8));
  parallel_for(
      digests.size(),
      [&](std::size_t n, unsigned) { digests[n] = digest_of_block(n * block, std::min(block, size - n * block)); },
      threads);
  return digest_of(std::as_bytes(std::span(digests)));
}

}  // namespace

std::string Digest::hex() const { return fmt::format("{:016x}{:016x}", high, low); }

Digest digest_of(std::span<const std::byte> bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.high64, hash.low64};
}

Digest digest_of(std::string_view text) { return digest_of(bytes_of(text)); }

Digest digest_of_contents(std::string_view contents) {
  return digest_by_blocks(contents.size(), [&](std::uint64_t offset, std::size_t size) {
    return digest_of(contents.substr(offset, size));
  });
}

Digest digest_of_file(const std::filesystem::path& path) {
  const FileDescriptor file = open_file(path, O_RDONLY);
  return digest_by_blocks(lseek(file.get(), 0, SEEK_END), [&](std::uint64_t offset, std::size_t size) {
    thread_local std::vector<std::byte> block;
    block.resize(size);
    read_at(file.get(), offset, block, path.native());
    return digest_of(block);
  });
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
