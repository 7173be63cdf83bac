#include "support/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "support/errors.hpp"
#include "support/hash.hpp"
#include "support/interrupt.hpp"
#include "support/system.hpp"

namespace warpcheck {
namespace {

std::shared_mutex copying;

fs::path temp_parent() { return environment_variable("TMPDIR").value_or("/tmp"); }

// The name tells the host, since a lock on a shared file system may not reach other hosts.
const std::string& temp_prefix() {
  static const std::string prefix = "warpcheck-" + digest_of(host_name()).hex().substr(0, 4) + "-";
  return prefix;
}

}  // namespace

FileDescriptor::~FileDescriptor() {
  if (number_ >= 0) close(number_);
}

FileDescriptor open_file(const fs::path& path, int flags) {
  FileDescriptor file(open(path.c_str(), flags | O_CLOEXEC, 0666));
  if (!file) throw_errno("cannot open " + path.string());
  return file;
}

std::optional<std::string> try_read_file(const fs::path& path) {
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) return std::nullopt;
  std::string text(status.st_size + 1, '\0');
  for (std::size_t filled = 0;;) {
    const ssize_t count = read(file.get(), text.data() + filled, text.size() - filled);
    if (count < 0) return std::nullopt;
    filled += count;
    if (count == 0 || (S_ISREG(status.st_mode) && std::cmp_equal(filled, status.st_size))) {
      text.resize(filled);
      return text;
    }
    if (filled == text.size()) text.resize(2 * filled + 4096);
  }
}

std::string read_file(const fs::path& path) {
  auto text = try_read_file(path);
  if (!text) throw_errno("cannot read " + path.string());
  return std::move(*text);
}

void copy_files(const fs::path& from, const fs::path& to, fs::copy_options options) {
  const std::shared_lock lock(copying);
  fs::copy(from, to, options);
}

std::unique_lock<std::shared_mutex> pause_copying() { return std::unique_lock(copying); }

void make_folders(const fs::path& path) {
  std::error_code error;
  if (!path.empty()) fs::create_directories(path, error);
  if (error) throw HostError(fmt::format("cannot make the folder {}: {}", path.string(), error.message()));
}

void write_all(int descriptor, std::string_view text, std::string_view name) {
  while (!text.empty()) {
    const ssize_t count = write(descriptor, text.data(), text.size());
    if (count < 0) throw_errno(fmt::format("cannot write {}", name));
    text.remove_prefix(count);
  }
}

void read_at(int descriptor, std::uint64_t offset, std::span<std::byte> into, std::string_view name) {
  while (!into.empty()) {
    const ssize_t count = pread(descriptor, into.data(), into.size(), static_cast<off_t>(offset));
    if (count < 0) throw_errno(fmt::format("cannot read {}", name));
    if (count == 0) throw HostError(fmt::format("{} is cut short", name));
    into = into.subspan(count);
    offset += count;
  }
}

void write_at(int descriptor, std::uint64_t offset, std::span<const std::byte> from, std::string_view name) {
  while (!from.empty()) {
    const ssize_t count = pwrite(descriptor, from.data(), from.size(), static_cast<off_t>(offset));
    if (count < 0) throw_errno(fmt::format("cannot write {}", name));
    from = from.subspan(count);
    offset += count;
  }
}

void write_file(const fs::path& path, std::string_view text) {
  make_folders(path.parent_path());
  write_all(open_file(path, O_WRONLY | O_CREAT | O_TRUNC).get(), text, path.native());
}

void publish_file(const fs::path& path, std::string_view text) {
  PendingFile file(path);
  write_all(file.descriptor(), text, path.native());
  file.commit();
}

PendingFile::PendingFile(fs::path destination)
    : destination_(std::move(destination)), pending_(destination_.string() + "." + random_hex(12) + ".part") {
  make_folders(destination_.parent_path());
  file_ = open_file(pending_, O_RDWR | O_CREAT | O_EXCL);
}

PendingFile::~PendingFile() {
  if (!pending_.empty()) unlink(pending_.c_str());
}

void PendingFile::commit() {
  file_ = {};
  if (rename(pending_.c_str(), destination_.c_str()) != 0) throw_errno("cannot write " + destination_.string());
  pending_.clear();
}

TempFolder::TempFolder() : TempFolder(temp_parent()) {}

TempFolder::TempFolder(const fs::path& parent) {
  // Another run may take a folder for abandoned in the moment before it is locked.
  do {
    std::string name = fs::absolute(parent / (temp_prefix() + "XXXXXX"));
    if (mkdtemp(name.data()) == nullptr) throw_errno("cannot make the temporary folder " + name);
    path_ = name;
    lock_ = FileDescriptor(::open(name.c_str(), O_RDONLY | O_CLOEXEC));
    flock(lock_.get(), LOCK_SH);
  } while (!fs::exists(path_));
}

void remove_abandoned_temp_folders() {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(temp_parent(), ignored)) {
    if (!entry.path().filename().native().starts_with(temp_prefix())) continue;
    const FileDescriptor folder(::open(entry.path().c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    if (folder && flock(folder.get(), LOCK_EX | LOCK_NB) == 0) fs::remove_all(entry.path(), ignored);
  }
}

std::uint64_t bytes_below(const fs::path& folder) {
  std::uint64_t bytes = 0;
  std::error_code vanished;
  for (fs::recursive_directory_iterator at(folder, vanished), end; at != end; at.increment(vanished)) {
    if (struct stat status{}; lstat(at->path().c_str(), &status) == 0 && S_ISREG(status.st_mode))
      bytes += status.st_size / std::max<nlink_t>(status.st_nlink, 1);
  }
  return bytes;
}

bool is_below(const fs::path& folder, const fs::path& path) {
  const auto real = [](const fs::path& any) { return (fs::weakly_canonical(fs::absolute(any)) / "").native(); };
  return real(path).starts_with(real(folder));
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

FolderLock::FolderLock(const fs::path& folder) : folder_(open_file(folder, O_RDONLY | O_DIRECTORY)) {}

FolderLock::FolderLock(const fs::path& folder, Kind kind) : FolderLock(folder) {
  while (!try_to_lock(kind)) sleep_interruptibly(Seconds(0.01));
}

std::optional<FolderLock> FolderLock::if_free(const fs::path& folder) {
  FolderLock lock(folder);
  return lock.try_to_lock(Kind::exclusive) ? std::optional(std::move(lock)) : std::nullopt;
}

bool FolderLock::try_to_lock(Kind kind) const {
  return flock(folder_.get(), (kind == Kind::shared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

}  // namespace warpcheck
