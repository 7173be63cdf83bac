#include "bundle/bundle_workload.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bundle/bundle_reader.hpp"
#include "toolchain/toolkit_search.hpp"

namespace warpcheck {
namespace {

void narrow_toolkits(Workload& workload, const std::vector<std::string>& wanted) {
  std::vector<Toolkit>& toolkits = workload.matrix.toolkits;
  const auto means = [](const std::string& word, const Toolkit& toolkit) {
    return means_toolkit(word, toolkit.name, toolkit.version);
  };
  for (const std::string& word : wanted) {
    if (std::ranges::any_of(toolkits, [&](const Toolkit& toolkit) { return means(word, toolkit); })) continue;
    workload.gaps.push_back(fmt::format("the bundle has no toolkit {}", word));
  }
  std::erase_if(toolkits, [&](const Toolkit& toolkit) {
    return std::ranges::none_of(wanted, [&](const std::string& word) { return means(word, toolkit); });
  });
}

// A toolkit that the config gives only by its path cannot be recognised in a bundle.
void demand_configured_toolkits(Workload& workload) {
  for (const ToolkitRequest& request : workload.config.toolkits) {
    const std::string& word = request.name.empty() ? request.version : request.name;
    const auto is_meant = [&](const Toolkit& toolkit) { return means_toolkit(word, toolkit.name, toolkit.version); };
    if (!word.empty() && std::ranges::none_of(workload.matrix.toolkits, is_meant))
      workload.gaps.push_back(fmt::format("the bundle has no toolkit {}", word));
  }
}

}  // namespace

void load_bundle(Workload& workload, const std::vector<std::string>& wanted, const Selection& selection,
                 const fs::path& folder) {
  auto bundle = std::make_unique<BundleReader>(folder, workload.cache);
  const BundleIndex& index = bundle->index();
  workload.take_cases(bundle->cases(wanted, selection), selection);
  workload.defaults_file = index.config.empty() ? "" : fs::absolute(folder / "files" / index.config);
  workload.revision = index.revision;
  workload.commit = index.commit;
  workload.matrix = {index.toolkits, selection.archs.empty() ? index.targets : parse_targets(selection.archs), {}};
  if (selection.toolkits.empty()) {
    workload.gaps = index.gaps;
    if (workload.needs_toolkit()) demand_configured_toolkits(workload);
  } else {
    narrow_toolkits(workload, selection.toolkits);
  }
  const bool targets_matter = std::ranges::any_of(
      workload.cases, [](const Case& instance) { return instance.needs_build() && instance.archs.empty(); });
  for (const Target& target : selection.archs.empty() ? workload.config.archs : std::vector<Target>()) {
    if (target.kind != Target::Kind::native && std::ranges::count(index.targets, target) == 0)
      workload.matrix.targets.push_back(target);
  }
  std::erase_if(workload.matrix.targets, [&](const Target& target) {
    const bool missing = std::ranges::count(index.targets, target) == 0;
    if (missing && targets_matter)
      workload.gaps.push_back(fmt::format("the bundle was not built for {}", target.text()));
    return missing;
  });
  workload.products = std::move(bundle);
  note_what_was_named(workload, selection);
}

}  // namespace warpcheck
