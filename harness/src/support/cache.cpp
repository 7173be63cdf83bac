#include "support/cache.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <vector>

#include "support/interrupt.hpp"

namespace warpcheck {
namespace {

// Entries live in a subfolder, so that pruning cannot reach a user's files. The number is the layout's version.
constexpr std::string_view entries_folder = "entries-1";
constexpr std::string_view builds_folder = "builds-1";
// An entry used this recently may belong to a live run, so the size limit never drops it. touch() renews an entry's
// time only after half of this period, to save writes.
constexpr std::time_t recent_seconds = 3600;

std::string checksum_of(const Digest& key, std::string_view value) {
  return Hasher().add(key).add(digest_of(value)).digest().hex();
}

bool is_locked(const fs::path& folder) {
  const FileDescriptor descriptor(open(folder.c_str(), O_RDONLY | O_CLOEXEC));
  return flock(descriptor.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

}  // namespace

Cache::Lock::Lock(fs::path path) : path_(std::move(path)) {
  make_folders(path_.parent_path());
  file_ = open_file(path_, O_RDWR | O_CREAT);
  while (flock(file_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) sleep_interruptibly(Seconds(0.01));
}

Cache::Lock::~Lock() { unlink(path_.c_str()); }

Cache::Cache()
    : Cache(environment_variable("WARPCHECK_CACHE")
                .value_or(environment_variable("XDG_CACHE_HOME").value_or(home_folder() / ".cache") + "/warpcheck")) {}

Cache::Cache(const fs::path& root) : root_(fs::absolute(root)) {}

fs::path Cache::path_of(const Digest& key) const {
  const std::string name = key.hex();
  return root_.string().append("/").append(entries_folder) + "/" + name.substr(0, 2) + "/" + name;
}

bool Cache::touch(const Digest& key) const {
  const fs::path path = path_of(key);
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return false;
  if (std::time(nullptr) - status.st_mtime > recent_seconds / 2) utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
  return true;
}

std::optional<std::string> Cache::read(const Digest& key) const {
  constexpr std::size_t checksum_size = 32;
  auto entry = touch(key) ? try_read_file(path_of(key)) : std::nullopt;
  if (!entry || entry->size() < checksum_size) return std::nullopt;
  const std::string checksum = entry->substr(entry->size() - checksum_size);
  entry->resize(entry->size() - checksum_size);
  if (checksum != checksum_of(key, *entry)) return std::nullopt;
  return entry;
}

void Cache::write(const Digest& key, std::string_view value) const {
  publish_file(path_of(key), std::string(value) + checksum_of(key, value));
}

bool Cache::is_one(const fs::path& folder) {
  std::error_code unreadable;
  return fs::exists(folder / builds_folder, unreadable) && fs::exists(folder / entries_folder, unreadable);
}

fs::path Cache::folder_of(const Digest& key) const {
  const fs::path folder = root_ / builds_folder / key.short_hex();
  make_folders(folder);
  utimensat(AT_FDCWD, folder.c_str(), nullptr, 0);
  return fs::canonical(folder);
}

Cache::Pruned Cache::prune(Seconds age, std::uint64_t bytes) const {
  struct Entry {
    std::time_t idle;
    std::uint64_t size;
    fs::path path;
  };
  std::vector<Entry> entries;
  std::error_code vanished;
  for (fs::recursive_directory_iterator at(root_ / entries_folder, vanished), end; at != end; at.increment(vanished)) {
    struct stat status{};
    if (lstat(at->path().c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
    entries.push_back({std::time(nullptr) - status.st_mtime, static_cast<std::uint64_t>(status.st_size), at->path()});
  }
  for (const fs::directory_entry& folder : fs::directory_iterator(root_ / builds_folder, vanished)) {
    struct stat status{};
    if (lstat(folder.path().c_str(), &status) != 0 || is_locked(folder)) continue;
    entries.push_back({std::time(nullptr) - status.st_mtime, bytes_below(folder), folder});
  }
  std::ranges::sort(entries, {}, &Entry::idle);

  Pruned pruned;
  for (const Entry& entry : entries) {
    const bool fits = entry.idle < recent_seconds || pruned.bytes_kept + entry.size <= bytes;
    if (fits && static_cast<double>(entry.idle) < age.count()) {
      pruned.bytes_kept += entry.size;
    } else if (fs::remove_all(entry.path, vanished) > 0 && !vanished) {
      ++pruned.entries;
      pruned.bytes += entry.size;
    }
  }
  return pruned;
}

}  // namespace warpcheck
