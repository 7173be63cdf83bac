#include "support/compression.hpp"

#include <zstd.h>

#include <memory>

#include "support/errors.hpp"

namespace warpcheck {

std::string compressed(std::string_view bytes) {
  const std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  const std::size_t size = ZSTD_compress2(context.get(), frame.data(), frame.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) throw HostError(std::string("cannot compress: ") + ZSTD_getErrorName(size));
  frame.resize(size);
  return frame;
}

std::optional<std::string> decompressed(std::string_view frame, std::uint64_t limit) {
  // zstd reports an error as a huge size, so the test against `limit` catches errors too.
  const std::uint64_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size > limit) return std::nullopt;
  std::string bytes(size, '\0');
  if (ZSTD_decompress(bytes.data(), bytes.size(), frame.data(), frame.size()) != size) return std::nullopt;
  return bytes;
}

}  // namespace warpcheck
