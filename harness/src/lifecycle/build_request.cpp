#include <algorithm>

#include "bundle/bundle_writer.hpp"
#include "lifecycle/request.hpp"
#include "worker/gpu_search.hpp"

namespace warpcheck {
namespace {

bool builds_for_native(const Workload& workload) {
  return std::ranges::any_of(workload.cases, [&](const Case& instance) {
    return instance.needs_build() &&
           std::ranges::count(instance.archs.empty() ? workload.matrix.targets : instance.archs, Target::Kind::native,
                              &Target::kind) > 0;
  });
}

}  // namespace

ExitCode carry_out(const BuildRequest& request, const Config& config) {
  Workload workload(config);
  note_outputs(workload, request.log, request.bundle);
  load_sources(workload, request.wanted, request.selection);
  const std::vector<std::string>& devices =
      request.selection.devices.empty() ? workload.config.devices : request.selection.devices;
  workload.require_a_toolkit();
  if (request.bundle.empty() && builds_for_native(workload)) {
    auto scout = asks_for_gpus(devices) ? std::make_unique<Worker>(DeviceInfo()) : nullptr;
    FoundGpus found = scout ? find_gpus({}, scout) : FoundGpus();
    std::erase_if(found.gpus, [&](const DeviceInfo& gpu) { return found.faults.contains(gpu.index); });
    const DeviceChoice choice = choose_devices(found.gpus, devices, request.selection.excluded_devices);
    workload.matrix.devices = choice.devices;
    // A build machine need not have the config's devices, so only a device missing from --device counts as a gap.
    if (!request.selection.devices.empty())
      workload.gaps.insert(workload.gaps.end(), choice.gaps.begin(), choice.gaps.end());
  }

  RunPart part = new_run_part("build", workload, {}, request.log);
  if (!request.bundle.empty() && !request.log.run_id.empty()) part.pool = config.pool;
  // The writer removes an earlier bundle, so a mistake in the options must show before that.
  check_run_log_options(part, workload, request.log);
  std::optional<BundleWriter> bundle;
  if (!request.bundle.empty()) bundle.emplace(request.bundle, workload);
  RunLog log(std::move(part), workload, request.log);
  return log.complete([&] {
    GpuPool no_devices;
    RunOptions options = request.run;
    options.compiles_all_references = bundle.has_value();
    run_cases(workload.cases, workload.matrix, bundle ? *bundle : *workload.products, workload.cache, no_devices,
              options, log.observer());
    const bool for_cpu = std::ranges::count(devices, cpu_device) > 0;
    if (bundle)
      bundle->finish(request.run.jobs,
                     for_cpu ? BundleWriter::CpuLibraries::for_every_case : BundleWriter::CpuLibraries::for_references);
  });
}

}  // namespace warpcheck
