#include "history/store/database.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <fstream>
#include <utility>
#include <vector>

#include "support/embedded.hpp"
#include "support/errors.hpp"
#include "support/file_system.hpp"
#include "support/files.hpp"
#include "support/system.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

constexpr std::int64_t application_id = 0x57415250;  // "WARP"

// The wait for a lock must outlast another process's large import or prune.
constexpr std::chrono::milliseconds lock_time_limit = std::chrono::minutes(10);

std::vector<std::string_view> schema_migrations() {
  std::vector<std::string_view> scripts;
  for (const EmbeddedFile& file : embedded_files()) {
    if (file.name.starts_with("results-schema/migrations/")) scripts.push_back(file.text);
  }
  return scripts;
}

bool has_unmerged_log(const fs::path& file) {
  std::error_code absent;
  return fs::file_size(file.string() + "-wal", absent) > 0 && !absent;
}

// The file's header tells, at offset 18.
bool uses_write_ahead_log(const fs::path& file) { return std::ifstream(file).seekg(18).get() == 2; }

bool is_writable(const fs::path& file) {
  return access(file.c_str(), W_OK) == 0 && access(fs::absolute(file).parent_path().c_str(), W_OK) == 0;
}

std::string uri_of(const fs::path& file) {
  std::string path = replace_all(fs::absolute(file).string(), "%", "%25");
  return "file://" + replace_all(replace_all(std::move(path), "?", "%3f"), "#", "%23");
}

[[noreturn]] void refuse_missing_history(const fs::path& file) {
  throw InputError(fmt::format("{}: there is no history here; run some cases, or name one with --db", file.string()));
}

}  // namespace

HistoryDatabase::HistoryDatabase(const fs::path& file, Access access) {
  open(file, access);
  // Closing would merge the write-ahead log into the file, and a file that checked_version refuses must stay unchanged.
  sqlite3_db_config(connection(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_unmerged_log(file) ? 1 : 0, nullptr);
  const std::int64_t version = checked_version(file);
  sqlite3_db_config(connection(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);
  if (version == 0 && access != Access::create) refuse_missing_history(file);

  execute("PRAGMA synchronous = NORMAL; PRAGMA cache_size = -32768; PRAGMA journal_size_limit = 67108864");
  // With a write-ahead log, a long query does not block a run, and a commit needs no fsync. But its index is shared
  // memory, which two hosts cannot share.
  const bool is_remote = is_on_network_file_system(file);
  if (version == 0) set_up(is_remote ? "DELETE" : "WAL");
  if (is_remote && is_writable(file) &&
      sqlite3_exec(connection(), "PRAGMA journal_mode = DELETE; PRAGMA synchronous = FULL", nullptr, nullptr,
                   nullptr) != SQLITE_OK) {
    throw HostError(
        fmt::format("{}: its write-ahead log is unsafe on a network file system, and cannot be ended ({}); try again "
                    "when nothing else uses the file, or move it to a local disk",
                    file.string(), sqlite3_errmsg(connection())));
  }
  if (version < std::ssize(schema_migrations())) {
    if (access == Access::read && !is_writable(file)) switch_to_a_copy();
    migrate(file);
  }
  if (access == Access::read)
    execute(fmt::format("PRAGMA query_only = ON; PRAGMA mmap_size = {}; BEGIN", is_remote ? 0 : 2147418112));
}

void HistoryDatabase::open(const fs::path& file, Access access) {
  if (fs::is_directory(file)) throw InputError(fmt::format("{}: this is a folder, not a database", file.string()));
  if (access == Access::create) {
    make_folders(fs::absolute(file).parent_path());
  } else if (!fs::exists(file)) {
    refuse_missing_history(file);
  }
  // A reader needs the write-ahead log's index beside the file. A read-only folder cannot hold a new index, and the
  // index of a user who cannot write the file would stay and lock its owner out. So such a reader makes none.
  const bool archived =
      access == Access::read && !is_writable(file) && !fs::exists(file.string() + "-wal") && uses_write_ahead_log(file);
  // Readers also open the file for writing, so that the last connection to close can remove the write-ahead log.
  const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI |
                    (access == Access::create ? SQLITE_OPEN_CREATE : 0);
  sqlite3* opened = nullptr;
  const int code = sqlite3_open_v2((uri_of(file) + (archived ? "?immutable=1" : "")).c_str(), &opened, flags, nullptr);
  connection_.reset(opened);
  if (code != SQLITE_OK) throw HostError(fmt::format("{}: {}", file.string(), sqlite3_errstr(code)));
  sqlite3_busy_timeout(opened, static_cast<int>(lock_time_limit.count()));
}

// Returns the schema version, or 0 for an empty file. Throws an InputError for a foreign database or a later schema.
std::int64_t HistoryDatabase::checked_version(const fs::path& file) const {
  auto header = prepare(
      "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) "
      "FROM pragma_application_id, pragma_user_version");
  header.next();
  const std::int64_t version = header.integer(1);
  if (header.integer(0) == 0 && version == 0 && header.integer(2) == 0) return 0;
  if (header.integer(0) != application_id || version < 1)
    throw InputError(fmt::format("{}: this is another program's database, not a warpcheck history", file.string()));
  if (const auto known = std::ssize(schema_migrations()); version > known) {
    throw InputError(fmt::format("{}: a later version of warpcheck wrote this (schema {}; this version reads up to {})",
                                 file.string(), version, known));
  }
  return version;
}

void HistoryDatabase::set_up(std::string_view journal_mode) const {
  // Changing the journal mode ignores the busy timeout when several runs create the file at once, so this loop retries.
  const auto deadline = deadline_after(lock_time_limit);
  const std::string sql = fmt::format("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = {}", journal_mode);
  while (sqlite3_exec(connection(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) {
    if (sqlite3_errcode(connection()) != SQLITE_BUSY || Clock::now() > deadline) throw_sqlite_error(connection());
    sqlite3_sleep(2);
  }
}

// An archived history of an earlier release cannot be migrated where it lies.
void HistoryDatabase::switch_to_a_copy() {
  sqlite3* temporary = nullptr;
  sqlite3_open("", &temporary);
  const auto original = std::exchange(connection_, std::unique_ptr<sqlite3, Close>(temporary));
  sqlite3_backup* copying = sqlite3_backup_init(temporary, "main", original.get(), "main");
  if (copying != nullptr) sqlite3_backup_step(copying, -1);
  if (copying == nullptr || sqlite3_backup_finish(copying) != SQLITE_OK) throw_sqlite_error(temporary);
}

void HistoryDatabase::migrate(const fs::path& file) const {
  in_transaction([&] {
    const auto scripts = schema_migrations();
    // Another process may have migrated while we waited for the lock.
    for (auto done = checked_version(file); done < std::ssize(scripts); ++done) execute(std::string(scripts[done]));
    execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", application_id, scripts.size()));
  });
}

void HistoryDatabase::execute(const std::string& sql) const {
  if (sqlite3_exec(connection(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) throw_sqlite_error(connection());
}

void HistoryDatabase::in_transaction(const std::function<void()>& work) const {
  // SQLite before 3.51.3 can corrupt the file if one process commits while another merges the log, which a commit does
  // after it has given up SQLite's own lock. This lock is on the log, the one file on which SQLite holds none.
  const std::string log = fmt::format("{}-wal", sqlite3_db_filename(connection(), "main"));
  const FileDescriptor turn(::open(log.c_str(), O_RDONLY | O_CLOEXEC));
  for (const auto deadline = deadline_after(lock_time_limit);
       flock(turn.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; sqlite3_sleep(1)) {
    if (Clock::now() > deadline) throw HostError(log + " is locked by another process, which may have been suspended");
  }
  execute("BEGIN IMMEDIATE");
  try {
    work();
    execute("COMMIT");
  } catch (...) {
    // If the disk is full, SQLite has already rolled back, so an error from this ROLLBACK is ignored.
    sqlite3_exec(connection(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

}  // namespace warpcheck
