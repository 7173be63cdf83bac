#include "plan/workload.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "spec/project.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "toolchain/toolkit_search.hpp"

namespace warpcheck {
namespace {

// Returns the commit, followed by "-dirty" if a tracked file has been edited since.
std::string git_commit_of(const fs::path& folder) {
  if (!find_program("git")) return {};
  const Finished git =
      run_command({{"git", "describe", "--always", "--abbrev=40", "--exclude=*", "--dirty"}, folder, {}},
                  {.timeout = Seconds(10), .errors = Capture::Errors::separate});
  return git.success() ? std::string(trim(git.output)) : "";
}

}  // namespace

std::string Workload::uncommitted_edits() const {
  if (!revision.ends_with("-dirty") || cases.empty() || !find_program("git")) return {};
  return run_command({{"git", "diff", "--binary", "HEAD"}, cases[0].folder(), {}},
                     {Seconds(60), Capture::Errors::separate, 256 << 20})
      .output;
}

void Workload::take_cases(std::vector<Case> chosen, const Selection& selection) {
  if (chosen.empty()) throw InputError("no case is chosen; `warpcheck list` prints their names");
  cases = std::move(chosen);
  if (selection.framework_args.empty()) return;
  if (std::ranges::none_of(cases, &Case::has_tests))
    throw InputError("the arguments after -- are for a test framework, but no chosen case has one");
  for (Case& instance : cases) {
    if (instance.has_tests()) instance.program->framework_args = selection.framework_args;
  }
}

bool Workload::needs_toolkit() const { return std::ranges::any_of(cases, &Case::needs_toolkit); }

std::multimap<std::string, std::string> Workload::tests_to_find() const {
  std::multimap<std::string, std::string> globs;
  for (const Case& instance : cases) {
    if (instance.program && instance.program->may_lack_chosen_tests)
      globs.merge(std::multimap(instance.program->globs_by_name));
  }
  return globs;
}

void Workload::require_a_toolkit() {
  if (needs_toolkit() && matrix.toolkits.empty() && gaps.empty())
    gaps.emplace_back("no CUDA toolkit was found; `warpcheck doctor` says where it looks");
}

Workload::Workload(Config settings) : config(std::move(settings)), compilers(cache, Seconds(config.build_timeout)) {
  compilers.outputs = {config.database};
}

Workload::Workload(const Workload& whole, Case instance, Matrix lanes)
    : config(whole.config),
      compilers(cache, whole.compilers.timeout),
      products(whole.products),
      cases{std::move(instance)},
      defaults_file(whole.defaults_file),
      matrix(std::move(lanes)),
      revision(whole.revision) {}

void load_sources(Workload& workload, const std::vector<std::string>& wanted, const Selection& selection) {
  workload.matrix.targets = selection.archs.empty() ? workload.config.archs : parse_targets(selection.archs);
  auto search = std::async(std::launch::async, [&] {
    return choose_toolkits(workload.config.toolkits, selection.toolkits, workload.compilers.builds);
  });
  workload.take_cases(load_cases(workload.config, wanted, selection, NameKinds::of_cases_or_tests), selection);
  workload.defaults_file = workload.config.file;
  workload.revision = git_commit_of(workload.cases[0].folder());
  ToolkitChoice choice = search.get();
  workload.matrix.toolkits = std::move(choice.toolkits);
  if (workload.needs_toolkit()) workload.gaps = std::move(choice.gaps);
  workload.products = std::make_unique<CompiledProducts>(workload.compilers);
  note_what_was_named(workload, selection);
}

void note_what_was_named(Workload& workload, const Selection& selection) {
  const bool narrows_devices = !selection.devices.empty() && selection.devices != std::vector<std::string>{"gpu"};
  if (!selection.toolkits.empty() ||
      (!workload.config.toolkits.empty() && selection.archs.empty() && !narrows_devices)) {
    for (const Toolkit& toolkit : workload.matrix.toolkits) workload.named_toolkits.push_back(toolkit.name);
  }
  if (selection.archs.empty() && (!selection.toolkits.empty() || narrows_devices)) return;
  for (const Target& target : workload.matrix.targets) {
    if (target.kind != Target::Kind::native) workload.named_targets.push_back(target.text());
  }
}

}  // namespace warpcheck
