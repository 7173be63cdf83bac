#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace warpcheck {

namespace fs = std::filesystem;

class FileDescriptor {
 public:
  FileDescriptor() = default;
  explicit FileDescriptor(int number) : number_(number) {}
  FileDescriptor(FileDescriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  FileDescriptor& operator=(FileDescriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~FileDescriptor();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

// When a system call fails, the functions below throw a HostError that names the file.
FileDescriptor open_file(const fs::path& path, int flags);
std::string read_file(const fs::path& path);
// Returns nullopt, instead of throwing, if the file cannot be opened or read.
std::optional<std::string> try_read_file(const fs::path& path);
// Also creates any missing parent folders.
void write_file(const fs::path& path, std::string_view text);
// Works like write_file, but atomically: a reader sees either the old contents or the new.
void publish_file(const fs::path& path, std::string_view text);
// Use this in place of fs::copy(). A process that starts meanwhile would keep the copy open, which then cannot be run.
void copy_files(const fs::path& from, const fs::path& to, fs::copy_options options = {});
// Whoever starts a process holds this.
std::unique_lock<std::shared_mutex> pause_copying();
void make_folders(const fs::path& path);
// Returns the total size of the files in a folder and its subfolders.
std::uint64_t bytes_below(const fs::path& folder);

// Returns whether `path` is the folder or lies inside it, once links are resolved.
bool is_below(const fs::path& folder, const fs::path& path);
void write_all(int descriptor, std::string_view text, std::string_view name);
void read_at(int descriptor, std::uint64_t offset, std::span<std::byte> into, std::string_view name);
void write_at(int descriptor, std::uint64_t offset, std::span<const std::byte> from, std::string_view name);

// A file that is written under a temporary name. commit() renames it; without a commit, the destructor removes it.
class PendingFile {
 public:
  explicit PendingFile(fs::path destination);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  int descriptor() const { return file_.get(); }
  void commit();

 private:
  fs::path destination_;
  fs::path pending_;
  FileDescriptor file_;
};

// A new private folder, which the destructor removes with its contents.
class TempFolder {
 public:
  TempFolder();
  explicit TempFolder(const fs::path& parent);
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  const fs::path& path() const { return path_; }
  fs::path operator/(const fs::path& name) const { return path_ / name; }

 private:
  fs::path path_;
  FileDescriptor lock_;  // tells other processes that the folder is in use
};

// Removes this host's temporary folders whose process was killed.
void remove_abandoned_temp_folders();

inline std::span<const std::byte> bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }
inline std::string_view text_of(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// Locks a folder against other threads and processes, and waits until it can.
class FolderLock {
 public:
  enum class Kind { shared, exclusive };
  FolderLock(const fs::path& folder, Kind kind);
  // Returns an exclusive lock, or nullopt if that would mean waiting.
  static std::optional<FolderLock> if_free(const fs::path& folder);

 private:
  explicit FolderLock(const fs::path& folder);
  bool try_to_lock(Kind kind) const;

  FileDescriptor folder_;
};

}  // namespace warpcheck
