#include "spec/defaults.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "spec/fields.hpp"
#include "spec/flags.hpp"

namespace warpcheck {

std::vector<std::string> default_flags(const Config& config, const std::filesystem::path& folder) {
  if (!config.case_defaults) return {};
  return rebase_flags(config.case_defaults->flags, config.case_defaults->folder, folder);
}

std::vector<Target> read_targets(const Yaml& node) {
  std::vector<Target> targets;
  for (const Yaml& item : as_filled_list(node)) {
    Target target = located(item, [&] { return parse_real_target(as_text(item)); });
    if (std::ranges::count(targets, target) > 0) refuse(item, fmt::format("{} is listed twice", target.text()));
    targets.push_back(std::move(target));
  }
  return targets;
}

Incompatible read_incompatible(const Yaml& node) {
  return as_choice(node, {"skip", "fail"}) == 0 ? Incompatible::skip : Incompatible::fail;
}

}  // namespace warpcheck
