#include "run/packages.hpp"

#include <algorithm>

#include "toolchain/cuda_library.hpp"
#include "toolchain/host_compiler.hpp"

namespace warpcheck {
namespace {

std::set<std::string> host_compilers_of(const Job& job) {
  const std::optional<ExternalBuild>& project = job.built->external;
  if (project && !project->host_compilers.empty()) return project->host_compilers;
  const bool has_chosen_another = std::ranges::any_of(job.instance->sources.flags, [](const std::string& flag) {
    return contains(flag, "-ccbin") || contains(flag, "-compiler-bindir");
  });
  // Nothing tells which compiler a project would have used, if its build has made nothing.
  if (has_chosen_another || (job.instance->is_external() && !project)) return {};
  const std::string& line = job.toolkit->host_compiler.version;
  const std::string release = host_compiler_release(line);
  return {release.empty() ? line : release};
}

}  // namespace

void report_host_compilers(const Job& job, const RunObserver& observer) {
  if (!observer.loaded || !job.instance->program || job.lane.skip) return;
  for (const std::string& compiler : host_compilers_of(job))
    observer.loaded(job.lane.result, "host compiler", compiler);
}

std::function<void(const Loaded&)> package_reporter(const Job& job, const Cache& cache, const RunObserver& observer) {
  return [&job, &cache, &observer, known = std::set<std::string>()](const Loaded& loaded) mutable {
    if (!observer.loaded) return;
    for (const auto& [name, version] : loaded.packages) observer.loaded(job.lane.result, name, version);
    for (const std::string& file : loaded.libraries) {
      if (known.size() == Loaded::most || !known.insert(file).second) continue;
      if (const std::string version = cuda_library_version(file, cache); !version.empty())
        observer.loaded(job.lane.result, cuda_library_name(file), version);
    }
  };
}

}  // namespace warpcheck
