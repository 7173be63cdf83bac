#include "toolchain/file_digests.hpp"

#include <sys/stat.h>

#include "support/archive.hpp"

namespace warpcheck {
namespace {

struct FileState {
  Digest signature;
  std::uint64_t size = 0;
  WallTime changed;
};

FileState state_of(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  // The change time, unlike the modification time, cannot be set back.
  const auto changed = std::chrono::seconds(status.st_ctim.tv_sec) + std::chrono::nanoseconds(status.st_ctim.tv_nsec);
  Hasher signature;
  signature.add(path).add(status.st_ino).add(status.st_size).add(status.st_mtim.tv_sec).add(changed.count());
  return {signature.digest(), static_cast<std::uint64_t>(status.st_size), WallTime(changed)};
}

}  // namespace

Digest stat_signature(const std::string& path) { return state_of(path).signature; }
WallTime changed_at(const std::string& path) { return state_of(path).changed; }
bool is_settled(WallTime changed) { return changed < WallTime::clock::now() - std::chrono::seconds(2); }

const FileDigests::Known& FileDigests::known(const std::string& path) {
  return files_.get(path, [&]() -> Known {
    const FileState state = state_of(path);
    if (state.signature == Digest{}) return {};
    if (state.size < (1 << 20) || !is_settled(state.changed)) return {state.signature, digest_of_file(path)};
    if (auto stored = cache_.read(state.signature)) return {state.signature, unarchived<Digest>(std::move(*stored))};
    const Digest contents = digest_of_file(path);
    cache_.write(state.signature, archived(contents));
    return {state.signature, contents};
  });
}

Digest FileDigests::digest(const std::string& path) { return known(path).contents; }

Digest FileDigests::links(const std::string& folder) {
  return links_.get(folder, [&] {
    std::error_code absent;
    const fs::path real = fs::canonical(folder, absent);
    std::set<std::string> places;
    if (real != fs::path(folder).lexically_normal() && real / "" != fs::path(folder).lexically_normal())
      places.insert(real);
    for (const auto& entry : fs::directory_iterator(folder, absent)) {
      if (entry.is_symlink(absent)) places.insert(fs::canonical(entry, absent));
    }
    return Hasher().add(std::vector(places.begin(), places.end())).digest();
  });
}

bool FileDigests::exists(const std::string& folder, const std::string& name) {
  const auto& listing = listings_.get(folder, [&] {
    std::set<std::string, std::less<>> names{".", ".."};
    std::error_code absent;
    for (const auto& entry : fs::directory_iterator(folder, absent)) names.insert(entry.path().filename());
    return names;
  });
  const std::size_t slash = name.find('/');
  if (!listing.contains(std::string_view(name).substr(0, slash))) return false;
  return slash == std::string::npos || exists(folder + "/" + name.substr(0, slash), name.substr(slash + 1));
}

bool FileDigests::steady_since(const std::string& path, WallTime time) {
  const Digest signature = known(path).signature;
  const FileState now = state_of(path);
  return now.signature == signature && now.changed <= time;
}

}  // namespace warpcheck
