#include "bundle/ignored_files.hpp"

#include <fmt/format.h>

#include "support/cache.hpp"
#include "support/errors.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

bool is_in_a_repository(const fs::path& folder) {
  return fs::exists(folder / ".git") || (folder.has_relative_path() && is_in_a_repository(folder.parent_path()));
}

std::set<fs::path> ignored_by_git(const fs::path& folder) {
  const Capture capture{Seconds(60), Capture::Errors::separate, 256 << 20};
  // Whoever names a folder that is ignored as a whole means all of it.
  if (run_command({{"git", "check-ignore", "-q", "."}, folder}, capture).success()) return {};
  const Finished git = run_command(
      {{"git", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"}, folder}, capture);
  if (!git.success())
    throw HostError(fmt::format("git cannot tell what it ignores in {}: {}", folder.string(), trim(git.errors)));
  std::set<fs::path> ignored;
  for (const std::string& name : split(git.output, '\0')) {
    if (!name.empty()) ignored.insert(folder / (name.ends_with('/') ? name.substr(0, name.size() - 1) : name));
  }
  return ignored;
}

}  // namespace

std::set<fs::path> ignored_files(const fs::path& folder) {
  const bool has_git = is_in_a_repository(fs::canonical(folder));
  std::set<fs::path> ignored = has_git ? ignored_by_git(folder) : std::set<fs::path>();
  for (fs::recursive_directory_iterator entry(folder); entry != fs::end(entry); ++entry) {
    const fs::path& path = entry->path();
    if (path.filename() == ".git" || Cache::is_one(path) || (!has_git && path.filename().native().starts_with('.')))
      ignored.insert(path);
    // Git does not look into a submodule, or behind a link.
    const bool is_apart = !ignored.contains(path) && entry->is_directory() &&
                          (entry->is_symlink() ? !is_below(path, path.parent_path()) : fs::exists(path / ".git"));
    if (is_apart) ignored.merge(ignored_files(path));
    if (is_apart || ignored.contains(path)) entry.disable_recursion_pending();
  }
  return ignored;
}

}  // namespace warpcheck
