#include "plan/workload.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "bundle/bundle_reader.hpp"
#include "spec/project.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "toolchain/toolkit_search.hpp"

namespace warpcheck {
namespace {

std::string git_commit_of(const fs::path& folder) {
  if (!find_program("git")) return {};
  const Finished git = run_command({{"git", "rev-parse", "HEAD"}, folder, {}},
                                   {.timeout = Seconds(10), .errors = Capture::Errors::separate});
  return git.success() ? std::string(trim(git.output)) : "";
}

std::vector<Target> parse_targets(const std::vector<std::string>& words) {
  std::vector<Target> targets(words.size());
  std::ranges::transform(words, targets.begin(), parse_target);
  return targets;
}

void load_sources(Workload& workload, const std::vector<std::string>& wanted, const Selection& selection) {
  workload.matrix.targets = selection.archs.empty() ? workload.config.archs : parse_targets(selection.archs);
  auto search = std::async(std::launch::async, [&] {
    return choose_toolkits(workload.config.toolkits, selection.toolkits, workload.compilers.builds);
  });
  workload.cases = load_cases(workload.config, wanted, selection);
  workload.defaults_file = workload.config.file;
  if (!workload.cases.empty()) workload.revision = git_commit_of(workload.cases[0].folder());
  ToolkitChoice choice = search.get();
  workload.matrix.toolkits = std::move(choice.toolkits);
  workload.gaps = std::move(choice.gaps);
  workload.products = std::make_unique<CompiledProducts>(workload.compilers);
}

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

void load_bundle(Workload& workload, const std::vector<std::string>& wanted, const Selection& selection,
                 const fs::path& folder) {
  auto bundle = std::make_unique<BundleReader>(folder, workload.cache);
  const BundleIndex& index = bundle->index();
  workload.cases = bundle->cases(wanted, selection);
  workload.defaults_file = index.config.empty() ? "" : fs::absolute(folder / "files" / index.config);
  workload.revision = index.revision;
  workload.matrix = {index.toolkits, selection.archs.empty() ? index.targets : parse_targets(selection.archs), {}};
  if (selection.toolkits.empty()) {
    workload.gaps = index.gaps;
  } else {
    narrow_toolkits(workload, selection.toolkits);
  }
  const bool targets_matter =
      std::ranges::any_of(workload.cases, [](const Case& instance) { return instance.archs.empty(); });
  std::erase_if(workload.matrix.targets, [&](const Target& target) {
    const bool missing = std::ranges::count(index.targets, target) == 0;
    if (missing && targets_matter)
      workload.gaps.push_back(fmt::format("the bundle was not built for {}", target.text()));
    return missing;
  });
  workload.products = std::move(bundle);
}

}  // namespace

Workload::Workload(Config settings, const std::vector<std::string>& wanted, const Selection& selection,
                   const fs::path& bundle)
    : config(std::move(settings)), compilers(cache, Seconds(config.build_timeout)) {
  if (bundle.empty()) {
    load_sources(*this, wanted, selection);
  } else {
    load_bundle(*this, wanted, selection, bundle);
  }
  if (cases.empty()) throw InputError("no case is chosen; `warpcheck list` prints their names");
}

Workload::Workload(const Workload& whole, Case instance, Matrix lanes)
    : config(whole.config),
      compilers(cache, whole.compilers.timeout),
      products(whole.products),
      cases{std::move(instance)},
      defaults_file(whole.defaults_file),
      matrix(std::move(lanes)),
      revision(whole.revision) {}

}  // namespace warpcheck
