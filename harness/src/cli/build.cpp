#include <algorithm>

#include "bundle/bundle_writer.hpp"
#include "cli/commands.hpp"
#include "lifecycle/run_log.hpp"

namespace warpcheck {
namespace {

struct BuildFlags {
  std::vector<std::string> wanted;
  Selection selection;
  fs::path bundle;
  RunOptions run;
  RunLogOptions log;
};

bool builds_for_native(const Workload& workload) {
  return std::ranges::any_of(workload.cases, [&](const Case& instance) {
    return std::ranges::count(instance.archs.empty() ? workload.matrix.targets : instance.archs, Target::Kind::native,
                              &Target::kind) > 0;
  });
}

ExitCode build_cases(const BuildFlags& flags, const CommonOptions& common) {
  Workload workload(common.config(), flags.wanted, flags.selection);
  const std::vector<std::string>& devices =
      flags.selection.devices.empty() ? workload.config.devices : flags.selection.devices;
  if (workload.matrix.toolkits.empty() && workload.gaps.empty()) {
    workload.gaps.emplace_back("no CUDA toolkit was found; `warpcheck doctor` says where it looks");
  }
  if (flags.bundle.empty() && builds_for_native(workload)) {
    const DeviceChoice choice =
        choose_devices(asks_for_gpus(devices) ? Worker(DeviceKind::gpu).inventory() : std::vector<DeviceInfo>(),
                       devices, flags.selection.excluded_devices);
    workload.matrix.devices = choice.devices;
    // The config's devices are those of the machines that run, which this one need not be.
    if (!flags.selection.devices.empty())
      workload.gaps.insert(workload.gaps.end(), choice.gaps.begin(), choice.gaps.end());
  }

  RunPart part = new_run_part("build", workload, {}, flags.log);
  std::optional<BundleWriter> bundle;
  if (!flags.bundle.empty()) bundle.emplace(flags.bundle, workload);
  RunLog log(std::move(part), workload, common, flags.log);
  return log.complete([&] {
    DevicePool no_devices;
    run_cases(workload.cases, workload.matrix, bundle ? *bundle : *workload.products, workload.cache, no_devices,
              flags.run, log.observer());
    const bool for_cpu = std::ranges::count(devices, cpu_device) > 0;
    if (bundle)
      bundle->finish(flags.run.jobs,
                     for_cpu ? BundleWriter::CpuLibraries::for_every_case : BundleWriter::CpuLibraries::for_references);
  });
}

}  // namespace

Action define_build(CLI::App& command) {
  const auto flags = std::make_shared<BuildFlags>();
  add_case_arguments(command, flags->wanted, flags->run.jobs);
  command.add_option("--bundle", flags->bundle, "Write a folder that `run --bundle` executes with no compiler")
      ->type_name("DIR");
  add_run_log_flags(command, flags->log);
  add_selection_flags(command, flags->selection);
  return [flags](const CommonOptions& common) { return build_cases(*flags, common); };
}

}  // namespace warpcheck
