#include "spec/file_glob.hpp"

#include <fmt/format.h>

#include <set>
#include <span>

#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

void add_matches(const fs::path& folder, const fs::path& start, std::span<const std::string> parts,
                 std::set<std::string>& found) {
  std::error_code absent;
  if (parts.empty()) {
    if (fs::is_regular_file(folder / start, absent)) found.insert(start);
    return;
  }
  if (!is_glob(parts[0])) return add_matches(folder, start / parts[0], parts.subspan(1), found);

  const bool is_any_depth = parts[0] == "**";
  if (is_any_depth) add_matches(folder, start, parts.subspan(1), found);
  for (const fs::directory_entry& entry : fs::directory_iterator(folder / start, absent)) {
    const std::string name = entry.path().filename();
    // As in a shell, a wildcard passes over hidden files, and `**` does not follow links.
    if (name.starts_with('.') || !glob_match(parts[0], name) || (is_any_depth && entry.is_symlink())) continue;
    add_matches(folder, start / name, parts.subspan(is_any_depth ? 0 : 1), found);
  }
}

}  // namespace

std::vector<std::string> files_matching(const std::string& glob, const fs::path& folder) {
  if (glob.starts_with('/') || glob.starts_with('~')) throw InputError("write a glob relative to the case's folder");
  std::set<std::string> found;
  add_matches(folder, "", split(glob, '/'), found);
  if (found.empty()) throw InputError(fmt::format("no file matches '{}'", shorten(glob, 120)));
  return {found.begin(), found.end()};
}

}  // namespace warpcheck
