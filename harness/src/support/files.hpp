#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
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

// Everything below throws a HostError that names the file when the system refuses.
FileDescriptor open_file(const fs::path& path, int flags);
std::string read_file(const fs::path& path);
// Nothing if the file cannot be opened or read.
std::optional<std::string> try_read_file(const fs::path& path);
// Makes the folders on the way.
void write_file(const fs::path& path, std::string_view text);
// As write_file, but readers see the old contents or the new, never a part.
void publish_file(const fs::path& path, std::string_view text);
void make_folders(const fs::path& path);
void write_all(int descriptor, std::string_view text, std::string_view name);
void read_at(int descriptor, std::uint64_t offset, std::span<std::byte> into, std::string_view name);
void write_at(int descriptor, std::uint64_t offset, std::span<const std::byte> from, std::string_view name);

// A file written under a private name, which takes its real name on commit and is removed otherwise.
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

// A fresh private folder, removed with its contents.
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
};

inline std::span<const std::byte> bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }
inline std::string_view text_of(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace warpcheck
