#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "cli/commands.hpp"
#include "cli/run_log.hpp"

namespace warpcheck {
namespace {

struct RunFlags {
  std::vector<std::string> wanted;
  Selection selection;
  fs::path bundle;
  std::string sanitize;
  RunOptions run;
  RunLogOptions log;
};

std::vector<std::string> devices_asked_for(const RunFlags& flags, const Config& config) {
  std::vector<std::string> words = flags.selection.devices.empty() ? config.devices : flags.selection.devices;
  // A bundle is built for GPUs: a node that has lost them must not pass on its CPU.
  if (!flags.bundle.empty()) std::ranges::replace(words, std::string("auto"), std::string("gpu"));
  return words;
}

void prepare_to_sanitize(RunFlags& flags, Workload& workload) {
  if (std::ranges::any_of(workload.matrix.devices, &DeviceInfo::is_cpu))
    throw HostError("--sanitize needs a GPU, and cannot check the device `cpu`");
  flags.run.sanitizer = find_sanitizer(flags.sanitize, workload.matrix.toolkits);
  std::ranges::for_each(workload.cases, add_line_info);
  flags.log.rerun_flags.insert(flags.log.rerun_flags.end(), {"--sanitize", flags.sanitize});
}

ExitCode run_here(RunFlags flags, const CommonOptions& common) {
  const Config config = common.config();
  // The driver starts while the cases are read.
  auto opening = std::async(std::launch::async, [&] {
    return std::make_unique<DevicePool>(devices_asked_for(flags, config), flags.selection.excluded_devices);
  });
  Workload workload(config, flags.wanted, flags.selection, flags.bundle);
  const std::unique_ptr<DevicePool> pool = opening.get();

  const DeviceChoice& choice = pool->choice();
  workload.matrix.devices = choice.devices;
  workload.gaps.insert(workload.gaps.end(), choice.gaps.begin(), choice.gaps.end());
  if (workload.matrix.toolkits.empty() && workload.gaps.empty() &&
      !std::ranges::all_of(choice.devices, &DeviceInfo::is_cpu)) {
    workload.gaps.emplace_back("no CUDA toolkit was found; `warpcheck doctor` says where it looks");
  }
  if (choice.fell_back_to_cpu) fmt::print(stderr, "No GPU was found, so kernels run on the CPU.\n");
  if (!flags.bundle.empty()) flags.log.rerun_flags = {"--bundle", flags.bundle};
  if (!flags.sanitize.empty()) prepare_to_sanitize(flags, workload);

  RunLog log(new_run_part("run", workload, choice.devices, flags.log), workload, common, flags.log);
  return log.complete([&] {
    run_cases(workload.cases, workload.matrix, *workload.products, workload.cache, *pool, flags.run, log.observer());
  });
}

}  // namespace

Action define_run(CLI::App& command) {
  const auto flags = std::make_shared<RunFlags>();
  add_case_arguments(command, flags->wanted, flags->run.jobs);
  command.add_option("--bundle", flags->bundle, "Run what `build --bundle` wrote, with no compiler")->type_name("DIR");
  command.add_option("--sanitize", flags->sanitize, "Also run each case under this tool of compute-sanitizer")
      ->type_name("TOOL")
      ->check(CLI::IsMember(sanitizer_tools));
  add_run_log_flags(command, flags->log);
  add_selection_flags(command, flags->selection);
  return [flags](const CommonOptions& common) { return run_here(*flags, common); };
}

}  // namespace warpcheck
