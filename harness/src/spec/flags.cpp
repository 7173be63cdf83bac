#include "spec/flags.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "spec/fields.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

enum class PathRole { include_folder, forced_include, other };

struct PathOption {
  std::string_view name;
  PathRole role;
};

constexpr auto path_options = std::to_array<PathOption>({
    {"-I", PathRole::include_folder},
    {"--include-path", PathRole::include_folder},
    {"-include", PathRole::forced_include},
    {"--pre-include", PathRole::forced_include},
    {"-isystem", PathRole::other},
    {"--system-include", PathRole::other},
    {"-L", PathRole::other},
    {"--library-path", PathRole::other},
});

constexpr auto target_options =
    std::to_array<std::string_view>({"arch", "gpu-architecture", "code", "gpu-code", "gencode", "generate-code"});
constexpr auto output_options =
    std::to_array<std::string_view>({"o", "output-file", "c", "compile", "dc", "device-c", "cubin", "ptx", "fatbin",
                                     "E", "preprocess", "run", "optf", "options-file"});
constexpr auto forwarding_options =
    std::to_array<std::string_view>({"Xcompiler", "compiler-options", "Xptxas", "ptxas-options", "Xlinker",
                                     "linker-options", "Xnvlink", "nvlink-options", "Xcicc", "Xcudafe"});

// Where a flag's comma-separated paths stand: in flags[index], from `start` on.
struct PathList {
  PathRole role;
  std::size_t index;
  std::size_t start;
};

std::vector<PathList> path_lists(const std::vector<std::string>& flags) {
  std::vector<PathList> lists;
  for (std::size_t index = 0; index < flags.size(); ++index) {
    for (const auto& [name, role] : path_options) {
      if (!flags[index].starts_with(name)) continue;
      const std::size_t start = name.size() + (flags[index][name.size()] == '=' ? 1 : 0);
      if (flags[index] != name) {
        lists.push_back({role, index, start});
      } else if (++index < flags.size()) {
        lists.push_back({role, index, 0});
      }
      break;
    }
  }
  return lists;
}

// "arch" of "--arch=sm_90"; empty for what is no option.
std::string_view option_name(std::string_view flag) {
  if (!flag.starts_with('-')) return {};
  flag.remove_prefix(flag.starts_with("--") ? 2 : 1);
  return flag.substr(0, flag.find_first_of("= "));
}

void check_flag(const Yaml& node) {
  const std::string& flag = node.text;
  const std::string_view name = option_name(flag);
  if (std::ranges::count(target_options, name) > 0) refuse(node, "flags may not choose targets; use 'archs'");
  if (std::ranges::count(output_options, name) > 0) {
    refuse(node, fmt::format("'{}' would change what the compiler writes, which warpcheck chooses", shorten(flag, 60)));
  }
  if (flag.starts_with("\u2013") || flag.starts_with("\u2014"))
    refuse(node, "this flag starts with a dash; type a hyphen");
  const std::size_t space = flag.find(' ');
  if (name.empty() || space == std::string::npos) return;
  const bool has_value = flag.find('=') < space;
  const bool path_with_space = (flag.starts_with("-I") || flag.starts_with("-L")) && name.size() > 1;
  const bool forwarded = has_value && std::ranges::count(forwarding_options, name) > 0;
  const bool second_option = contains(flag, " -") && !contains(flag, " - ");
  if (!forwarded && (second_option || !(has_value || path_with_space))) {
    refuse(node, fmt::format("no shell splits flags; write a list: [{}]", replace_all(shorten(flag, 120), " ", ", ")));
  }
}

}  // namespace

std::vector<std::string> read_flags(const Yaml& node) {
  std::vector<std::string> flags;
  for (const Yaml* word : as_words(node)) {
    const bool forwarded = !flags.empty() && !contains(flags.back(), "=") &&
                           std::ranges::count(forwarding_options, option_name(flags.back())) > 0;
    if (!forwarded) check_flag(*word);
    flags.push_back(word->text);
  }
  return flags;
}

std::vector<std::string> rebase_flags(std::vector<std::string> flags, const fs::path& from, const fs::path& to) {
  for (const auto& [role, index, start] : path_lists(flags)) {
    std::vector<std::string> paths = split(flags[index].substr(start), ',');
    for (std::string& path : paths) {
      const fs::path whole = (from / path).lexically_normal();
      std::error_code error;
      // `-include cstdint` names a header on the search path.
      if (path.starts_with('/') || (role == PathRole::forced_include && !fs::exists(whole, error))) continue;
      path = to.empty() ? whole : fs::proximate(whole, to, error);
    }
    flags[index] = flags[index].substr(0, start) + join(paths, ",");
  }
  return flags;
}

IncludeFlags include_flags(const std::vector<std::string>& flags) {
  IncludeFlags found;
  for (const auto& [role, index, start] : path_lists(flags)) {
    if (role == PathRole::other) continue;
    for (std::string& path : split(flags[index].substr(start), ',')) {
      (role == PathRole::include_folder ? found.folders : found.forced).push_back(std::move(path));
    }
  }
  return found;
}

}  // namespace warpcheck
