#include "toolchain/product.hpp"

#include <sys/stat.h>

#include "support/errors.hpp"

namespace warpcheck {

Blob keep_blob(const Cache& cache, std::string_view contents) {
  const Digest digest = digest_of_contents(contents);
  Blob blob{digest, cache.path_of(digest)};
  if (!has_blob(cache, digest)) {
    PendingFile file(blob.path);
    write_all(file.descriptor(), contents, blob.path.native());
    fchmod(file.descriptor(), 0755);
    file.commit();
  }
  return blob;
}

bool has_blob(const Cache& cache, const Digest& digest) {
  return cache.touch(digest) && digest_of_file(cache.path_of(digest)) == digest;
}

std::string read_blob(const Blob& blob) {
  std::string contents = read_file(blob.path);
  if (digest_of_contents(contents) != blob.digest) throw HostError(blob.path.string() + " is damaged");
  return contents;
}

}  // namespace warpcheck
