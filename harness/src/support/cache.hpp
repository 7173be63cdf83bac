#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/system.hpp"

namespace warpcheck {

// Stores entries on disk by key, shared by concurrent runs. A damaged or partial entry reads as absent.
class Cache {
 public:
  // Locks one key against other threads and runs. The lock only avoids duplicate work; correctness does not need it.
  class Lock {
   public:
    explicit Lock(fs::path path);
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock();

   private:
    fs::path path_;
    FileDescriptor file_;
  };

  struct Pruned {
    std::uint64_t entries = 0;
    std::uint64_t bytes = 0;
    std::uint64_t bytes_kept = 0;
  };

  // Uses the folder $WARPCHECK_CACHE, or else `warpcheck` in $XDG_CACHE_HOME or ~/.cache.
  Cache();
  explicit Cache(const fs::path& root);

  static bool is_one(const fs::path& folder);

  std::optional<std::string> read(const Digest& key) const;
  void write(const Digest& key, std::string_view value) const;
  Lock lock(const Digest& key) const { return Lock(path_of(key).concat(".lock")); }

  // Returns an entry's path, for entries that are too large to read whole. Such an entry must carry its own checksum
  // and be published by a rename.
  fs::path path_of(const Digest& key) const;
  // Marks the entry as recently used. Returns false if there is no such entry.
  bool touch(const Digest& key) const;

  // Returns a folder that lasts from run to run, for an incremental build. Hold a FolderLock while using it.
  fs::path folder_of(const Digest& key) const;

  // Drops entries unused for `age`, then the least recently used until the rest fit in `bytes`.
  Pruned prune(Seconds age, std::uint64_t bytes) const;
  const fs::path& root() const { return root_; }

 private:
  fs::path root_;
};

}  // namespace warpcheck
