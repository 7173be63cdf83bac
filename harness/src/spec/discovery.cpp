#include "spec/discovery.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "spec/fields.hpp"
#include "support/files.hpp"

namespace warpcheck {
namespace {

std::optional<std::string> path_below(const fs::path& folder, const fs::path& file) {
  const std::string prefix = folder / "";
  if (!file.native().starts_with(prefix)) return std::nullopt;
  return file.native().substr(prefix.size());
}

std::string path_that_names(const Config& config, const fs::path& file) {
  for (const fs::path& folder : config.cases) {
    if (auto below = path_below(folder, file)) return *below;
  }
  // The file or the cases folder may have been reached through a symbolic link, so their real paths are tried next.
  std::error_code error;
  for (const fs::path& folder : config.cases) {
    const fs::path real = fs::canonical(folder, error);
    if (error) continue;
    if (auto below = path_below(real, fs::canonical(file.parent_path(), error) / file.filename())) return *below;
  }
  constexpr std::string_view usual = "/cases/";
  const std::size_t nearest = file.native().rfind(usual);
  return nearest == std::string::npos ? file.filename().native() : file.native().substr(nearest + usual.size());
}

// Resolves symbolic links in the file's folder, because compilers resolve ".." from a folder's real location. A link to
// the whole project is kept, so that relative paths between the config and its cases stay short.
fs::path without_folder_links(const Config& config, const fs::path& file) {
  std::error_code error;
  const fs::path real = fs::canonical(file.parent_path(), error) / file.filename();
  if (error || real == file) return file;
  const fs::path project = config.file.parent_path();
  const auto below = project.empty() ? std::nullopt : path_below(fs::weakly_canonical(project), real);
  return below ? project / *below : real;
}

CaseFile named_case_file(const Config& config, const fs::path& file) {
  return {fs::path(path_that_names(config, file)).replace_extension(), without_folder_links(config, file)};
}

bool looks_like_a_case(const Config& config, const fs::path& file) {
  std::string extension = file.extension();
  std::ranges::transform(extension, extension.begin(),
                         [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  return (extension == ".yaml" || extension == ".yml") && !is_config_file(config, file);
}

// Follows symbolic links, since silently skipped cases would look like a pass. A link back to a folder in `ancestors`
// is skipped, to avoid a cycle.
void search_folder(const Config& config, const fs::path& folder, std::vector<fs::path>& ancestors,
                   std::vector<CaseFile>& found) {
  std::error_code error;
  const fs::path real = fs::canonical(folder, error);
  if (std::ranges::count(ancestors, real) > 0) return;
  const fs::directory_iterator entries(folder, error);
  if (error) throw InputError(fmt::format("cannot read the folder {}: {}", shown_path(folder), error.message()));
  ancestors.push_back(real);
  for (const fs::directory_entry& entry : entries) {
    if (entry.path().filename().native().starts_with('.')) continue;
    if (entry.is_directory(error)) {
      search_folder(config, entry.path(), ancestors, found);
    } else if (entry.is_symlink() && !entry.exists(error)) {
      throw InputError(fmt::format("{} is a link to {}, which does not exist", shown_path(entry.path()),
                                   fs::read_symlink(entry.path()).string()));
    } else if (looks_like_a_case(config, entry.path())) {
      found.push_back(named_case_file(config, entry.path()));
    }
  }
  ancestors.pop_back();
}

}  // namespace

bool is_config_file(const Config& config, const fs::path& file) {
  const fs::path name = file.filename();
  if (std::ranges::count(config_names, name) > 0) return true;
  std::error_code error;
  const auto is_it = [&](const fs::path& other) {
    return name == other.filename() && fs::equivalent(file, other, error);
  };
  return is_it(config.file) || std::ranges::any_of(config.known_files, is_it);
}

std::vector<CaseFile> find_case_files(const Config& config, const fs::path& path) {
  std::error_code error;
  if (!fs::exists(path, error)) return {};
  const fs::path whole = fs::absolute(path).lexically_normal();
  if (!fs::is_directory(path, error)) return {named_case_file(config, whole)};
  std::vector<fs::path> ancestors;
  std::vector<CaseFile> found;
  search_folder(config, whole, ancestors, found);
  return found;
}

}  // namespace warpcheck
