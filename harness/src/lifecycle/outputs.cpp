#include "lifecycle/outputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "bundle/bundle_index.hpp"
#include "spec/project.hpp"
#include "support/errors.hpp"

namespace warpcheck {
namespace {

fs::path real_path(const fs::path& path) { return fs::weakly_canonical(fs::absolute(path)); }

bool is_same_file(const fs::path& real, const fs::path& other) {
  std::error_code absent;
  return !other.empty() && (fs::equivalent(real, other, absent) || real == real_path(other));
}

bool is_read_by(const std::vector<Case>& cases, const fs::path& file) {
  std::set<fs::path> read;
  for (const Case& instance : cases) read.insert(instance.own_files.begin(), instance.own_files.end());
  std::error_code absent;
  return std::ranges::any_of(read, [&](const fs::path& own) { return fs::equivalent(file, own, absent); });
}

// Returns what the file is, or nothing if it may be replaced.
std::string_view precious_kind(const fs::path& file, const Config& config, const std::vector<Case>& cases) {
  static const std::set<fs::path> source_extensions{".cu",  ".cuh", ".c",   ".cc",  ".cpp",
                                                    ".cxx", ".h",   ".hpp", ".ptx", ".npy"};
  if (fs::is_directory(file)) return "a folder, not a file";
  for (const char* suffix : {"", "-wal", "-shm", "-journal"}) {
    if (is_same_file(file, real_path(config.database).concat(suffix))) return "the history";
  }
  if (is_same_file(file, config.file)) return "the config";
  if (file.extension() == ".yaml" || file.extension() == ".yml") return "the name of a case or a config";
  if (!fs::exists(file)) return {};
  if (file.extension() == ".db") return "a database";
  if (source_extensions.contains(file.extension())) return "a source file";
  for (fs::path part = file; part.has_relative_path(); part = part.parent_path()) {
    const bool is_bundled =
        part.filename() == "objects" || part.filename() == "files" || part.filename() == bundle_index_name;
    if (is_bundled && fs::exists(part.parent_path() / bundle_index_name)) return "part of a bundle";
  }
  // A case that was not chosen this time may read it too.
  const bool is_among_cases = std::ranges::any_of(config.cases, [&](const fs::path& it) { return is_below(it, file); });
  const bool is_read = is_read_by(cases, file) || (is_among_cases && is_read_by(load_cases(config, {}), file));
  return is_read ? "a file that a case reads" : "";
}

}  // namespace

void refuse_to_overwrite(const std::vector<fs::path>& outputs, const Config& config, const std::vector<Case>& cases) {
  std::set<fs::path> taken;
  for (const fs::path& output : outputs) {
    // A device or a pipe, such as /dev/stdout, holds nothing to lose.
    if (output.empty() || fs::is_other(output)) continue;
    std::string_view what = precious_kind(real_path(output), config, cases);
    if (what.empty() && !taken.insert(real_path(output)).second) what = "named for two outputs";
    if (!what.empty())
      throw InputError(fmt::format("{}: this is {}, so it will not be written", output.string(), what));
  }
}

}  // namespace warpcheck
