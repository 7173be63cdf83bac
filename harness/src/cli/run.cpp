#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "cli/commands.hpp"
#include "lifecycle/artifacts.hpp"
#include "lifecycle/failed_lanes.hpp"
#include "lifecycle/run_log.hpp"
#include "lifecycle/slurm/slurm_run.hpp"
#include "report/printable.hpp"

namespace warpcheck {
namespace {

struct RunFlags {
  std::vector<std::string> wanted;
  Selection selection;
  fs::path bundle;
  std::string sanitize;
  bool slurm = false;
  std::optional<std::string> resume;
  std::optional<std::string> failed;
  ArtifactOptions artifacts;
  RunOptions run;
  RunLogOptions log;
};

// What --resume and --failed have read from the history.
struct RunOrigin {
  std::optional<EarlierRun> resumed;
  std::optional<FailedLanes> failed;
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

void note_missing_toolkit(Workload& workload) {
  if (!workload.matrix.toolkits.empty() || !workload.gaps.empty()) return;
  workload.gaps.emplace_back("no CUDA toolkit was found; `warpcheck doctor` says where it looks");
}

RunPart part_to_run(const std::string& command, const Workload& workload, const std::vector<DeviceInfo>& devices,
                    const RunFlags& flags, const RunOrigin& origin) {
  RunPart part = new_run_part(command, workload, devices, origin.resumed ? RunLogOptions() : flags.log);
  if (!flags.sanitize.empty()) part.plan_hash = Hasher().add(part.plan_hash).add(flags.sanitize).digest().short_hex();
  if (origin.resumed) continue_part(part, *origin.resumed);
  if (origin.failed) part.pool.clear();
  return part;
}

ExitCode run_here(RunFlags flags, RunOrigin origin, const Config& config, const CommonOptions& common) {
  // The driver starts while the cases are read.
  auto opening = std::async(std::launch::async, [&] {
    return std::make_unique<DevicePool>(devices_asked_for(flags, config), flags.selection.excluded_devices);
  });
  Workload workload(config, flags.wanted,
                    origin.failed && flags.bundle.empty() ? origin.failed->selection() : flags.selection, flags.bundle);
  const std::unique_ptr<DevicePool> pool = opening.get();

  const DeviceChoice& choice = pool->choice();
  workload.matrix.devices = choice.devices;
  workload.gaps.insert(workload.gaps.end(), choice.gaps.begin(), choice.gaps.end());
  if (!std::ranges::all_of(choice.devices, &DeviceInfo::is_cpu)) note_missing_toolkit(workload);
  if (choice.fell_back_to_cpu) fmt::print(stderr, "No GPU was found, so kernels run on the CPU.\n");
  if (!flags.bundle.empty()) flags.log.rerun_flags = {"--bundle", flags.bundle};
  if (!flags.sanitize.empty()) prepare_to_sanitize(flags, workload);
  std::optional<Artifacts> artifacts;
  if (!flags.artifacts.folder.empty()) flags.run.artifacts = &artifacts.emplace(flags.artifacts, workload);

  std::set<LaneKey> failed;
  std::vector<DeviceInfo> devices = choice.devices;
  if (origin.failed) {
    origin.failed->narrow(workload);
    failed = origin.failed->lanes_in(workload);
    std::erase_if(devices, [&](const DeviceInfo& device) {
      return std::ranges::count(failed, device.id, &LaneKey::device) == 0;
    });
  }
  RunPart part = part_to_run("run", workload, devices, flags, origin);
  std::set<LaneKey> done;
  if (origin.resumed || origin.failed) {
    flags.run.is_wanted = [&](const Result& lane) {
      return !done.contains(LaneKey::of(lane)) && (!origin.failed || failed.contains(LaneKey::of(lane)));
    };
  }

  RunLog log(part, workload, common, flags.log);
  return log.complete([&] {
    if (origin.resumed) {
      const LaneFinder finder(workload.cases);
      std::vector<Result> kept = keep_verdicts(config.database, part, *origin.resumed, finder);
      for (const Result& result : kept) done.insert(finder.lane_of(result));
      log.carry_over(std::move(kept));
    }
    run_cases(workload.cases, workload.matrix, *workload.products, workload.cache, *pool, flags.run, log.observer());
  });
}

std::vector<std::string> flags_for_nodes(const RunFlags& flags, const Config& config) {
  std::vector<std::string> words;
  for (const std::string& device : devices_asked_for(flags, config)) {
    if (device == cpu_device) throw InputError("--slurm runs on GPUs, not on the device `cpu`");
    words.push_back("--device=" + device);
  }
  for (const std::string& device : flags.selection.excluded_devices) words.push_back("--exclude-device=" + device);
  if (!flags.sanitize.empty()) words.push_back("--sanitize=" + flags.sanitize);
  if (!flags.artifacts.folder.empty()) {
    words.push_back("--artifacts=" + fs::absolute(flags.artifacts.folder).string());
    words.push_back(fmt::format("--artifacts-size={}", flags.artifacts.megabytes));
  }
  return words;
}

ExitCode run_on_slurm(const RunFlags& flags, RunOrigin origin, const Config& config, const CommonOptions& common) {
  Workload workload(config, flags.wanted, origin.failed ? origin.failed->selection() : flags.selection);
  note_missing_toolkit(workload);
  if (!flags.sanitize.empty()) std::ranges::for_each(workload.cases, add_line_info);
  if (origin.failed) origin.failed->narrow(workload);
  if (workload.cases.empty()) throw InputError("no case that failed is chosen");
  RunPart part = part_to_run("slurm", workload, {}, flags, origin);
  SlurmRun slurm(workload, part, flags_for_nodes(flags, config));
  if (origin.failed) slurm.rerun(origin.failed->failures());

  RunLog log(std::move(part), workload, common, flags.log);
  return log.complete([&] {
    if (origin.resumed) log.carry_over(slurm.resume(*origin.resumed));
    slurm.run(flags.run.jobs, log.observer(), [&](RunPart node) { log.add(std::move(node)); });
  });
}

ExitCode run_chosen_cases(const RunFlags& flags, const CommonOptions& common) {
  const Config config = common.config();
  RunOrigin origin;
  if (flags.resume) {
    origin.resumed = read_earlier_run(config.database, *flags.resume);
    if (!flags.log.run_id.empty() && flags.log.run_id != origin.resumed->run.name) {
      throw InputError("--resume and --run-id name different runs");
    }
  }
  if (flags.failed) {
    const EarlierRun earlier = read_earlier_run(config.database, *flags.failed);
    if (origin.failed.emplace(earlier, flags.wanted, flags.selection).failures().empty()) {
      const ExitCode verdict = exit_code_of(gate_run(config.database, earlier.run.name, flags.log.gate));
      fmt::print(stderr, "Run {} has no failure to rerun{}.\n", printable(earlier.run.name),
                 verdict == ExitCode::ok ? "" : ", but it is incomplete: try --resume");
      return verdict;
    }
  }
  return flags.slurm ? run_on_slurm(flags, std::move(origin), config, common)
                     : run_here(flags, std::move(origin), config, common);
}

}  // namespace

Action define_run(CLI::App& command) {
  const auto flags = std::make_shared<RunFlags>();
  add_case_arguments(command, flags->wanted, flags->run.jobs);
  command.add_option("--bundle", flags->bundle, "Run what `build --bundle` wrote, with no compiler")->type_name("DIR");
  command.add_option("--sanitize", flags->sanitize, "Also run each case under this tool of compute-sanitizer")
      ->type_name("TOOL")
      ->check(CLI::IsMember(sanitizer_tools));
  command.add_flag("--slurm", flags->slurm, "Build here, and execute on the config's Slurm nodes")
      ->excludes("--bundle");
  command.add_option("--failed", flags->failed, "Rerun only what failed in this run, as a new run")->type_name("RUN");
  command.add_option("--artifacts", flags->artifacts.folder, "Keep each failure's image, log, values and bundle")
      ->type_name("DIR");
  command.add_option("--artifacts-size", flags->artifacts.megabytes, "The most to keep (default 1024)")
      ->type_name("MB")
      ->check(CLI::Range(1, 1 << 30).description(""))
      ->needs("--artifacts");
  add_run_log_flags(command, flags->log);
  command.add_option("--resume", flags->resume, "Do what this run has no verdict for; repeat its other arguments")
      ->type_name("RUN");
  add_selection_flags(command, flags->selection);
  return [flags](const CommonOptions& common) { return run_chosen_cases(*flags, common); };
}

}  // namespace warpcheck
