#include "plan/workload.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <future>

#include "spec/project.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "support/utf8.hpp"
#include "toolchain/toolkit_search.hpp"

namespace warpcheck {
namespace {

std::string ask_git(const fs::path& folder, std::vector<std::string> words) {
  if (!find_program("git")) return {};
  words.insert(words.begin(), "git");
  const Finished git = run_command({words, folder, {}}, {Seconds(60), Capture::Errors::separate, 256 << 20});
  return git.success() ? std::string(trim(git.output)) : "";
}

CommitPlace place_of_head(const fs::path& folder) {
  const std::string log = ask_git(folder, {"log", "-100", "--no-show-signature", "--decorate=full", "--format=%ct %D"});
  const std::string second = log.substr(0, log.find(' '));
  CommitPlace place{std::atof(second.c_str())};
  for (const std::string& line : split(log, '\n')) place.time += line.starts_with(second) && place.time > 0 ? 1e-3 : 0;
  // A commit from the future must not make all later ones look old.
  place.time = std::min(place.time, static_cast<double>(std::time(nullptr) + 1));
  // A CI job may have no branch of its own, but only the remote's.
  static const RE2 branch(R"(refs/(?:heads|remotes/[^/]+)/([^,]+))");
  re2::StringPiece names(first_line(log).data(), first_line(log).size());
  for (std::string name; RE2::FindAndConsume(&names, branch, &name);) place.branches.insert(valid_utf8(name));
  place.branches.erase("HEAD");
  return place;
}

}  // namespace

std::string Workload::uncommitted_edits() const {
  return revision.ends_with("-dirty") && !cases.empty() ? ask_git(cases[0].folder(), {"diff", "--binary", "HEAD"}) : "";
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
  const fs::path folder = workload.cases[0].folder();
  workload.revision = ask_git(folder, {"describe", "--always", "--abbrev=40", "--exclude=*", "--dirty"});
  if (!workload.revision.empty()) workload.commit = place_of_head(folder);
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
