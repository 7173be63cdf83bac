#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/system.hpp"

namespace warpcheck {

// Entries on disk by key, shared by concurrent runs. An entry is whole or absent: a damaged one reads as absent.
class Cache {
 public:
  // While it lives, no other thread or run holds the same key. It only spares work; nothing is wrong without it.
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

  // In $WARPCHECK_CACHE, or ~/.cache/warpcheck.
  Cache();
  explicit Cache(const fs::path& root);

  std::optional<std::string> read(const Digest& key) const;
  void write(const Digest& key, std::string_view value) const;
  Lock lock(const Digest& key) const { return Lock(path_of(key).concat(".lock")); }

  // For entries that carry their own checksums and are too large to read whole. Publish them by rename.
  fs::path path_of(const Digest& key) const;
  // False if there is no such entry. Otherwise it counts as used now.
  bool touch(const Digest& key) const;

  // Drops entries unused for `age`, then the least recently used until the rest fit in `bytes`.
  Pruned prune(Seconds age, std::uint64_t bytes) const;
  const fs::path& root() const { return root_; }

 private:
  fs::path root_;
};

}  // namespace warpcheck
