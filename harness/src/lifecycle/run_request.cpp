#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <numeric>

#include "bundle/bundle_workload.hpp"
#include "history/record/record_reader.hpp"
#include "history/store/export.hpp"
#include "history/store/pasts.hpp"
#include "lifecycle/failed_lanes.hpp"
#include "lifecycle/golden_update.hpp"
#include "lifecycle/outputs.hpp"
#include "lifecycle/request.hpp"
#include "lifecycle/skip_tally.hpp"
#include "lifecycle/slurm/slurm_run.hpp"
#include "model/lane_key.hpp"
#include "report/printable.hpp"

namespace warpcheck {
namespace {

// What --resume and --failed have read from the history.
struct RunOrigin {
  std::optional<EarlierRun> resumed;
  std::optional<FailedLanes> failed;
};

std::vector<std::string> devices_asked_for(const RunRequest& request, const Config& config) {
  std::vector<std::string> words = request.selection.devices.empty() ? config.devices : request.selection.devices;
  // A bundle is built for GPUs, so a node that has lost its GPUs must not fall back to the CPU and pass.
  if (!request.bundle.empty()) std::ranges::replace(words, std::string("auto"), std::string("gpu"));
  return words;
}

// A machine that has lost its driver looks like one that never had any, but for its history.
DeviceChoice unless_gpus_are_lost(DeviceChoice choice, const fs::path& database) {
  if (!choice.fell_back_to_cpu) return choice;
  if (!choice.has_lost_gpus) {
    // Open with `create`, since another run may be creating the database at this moment.
    if (!fs::exists(database) || !has_gpu_results({database, HistoryDatabase::Access::create})) return choice;
    choice.gaps.emplace_back(
        "no driver is installed, but the history has GPU results; pass --device cpu to go on without a GPU");
  }
  std::erase_if(choice.devices, [](const DeviceInfo& device) { return device.is_cpu(); });
  choice.fell_back_to_cpu = false;
  return choice;
}

void prepare_to_sanitize(RunRequest& request, Workload& workload) {
  if (std::ranges::any_of(workload.matrix.devices, &DeviceInfo::is_cpu))
    throw HostError("--sanitize needs a GPU, and cannot check the device `cpu`");
  request.run.sanitizer = find_sanitizer(request.sanitize, workload.matrix.toolkits);
  std::ranges::for_each(workload.cases, add_line_info);
  request.log.rerun_flags.insert(request.log.rerun_flags.end(), {"--sanitize", request.sanitize});
}

RunPart part_to_run(const std::string& command, const Workload& workload, const std::vector<DeviceInfo>& devices,
                    const RunRequest& request, const RunOrigin& origin) {
  RunPart part = new_run_part(command, workload, devices,
                              origin.resumed ? RunLogOptions{.shard = request.log.shard} : request.log);
  part.is_spread = request.run.spread;
  if (part.is_spread || part.shard.count > 1)
    part.plan_hash = Hasher()
                         .add(part.plan_hash)
                         .add(part.is_spread ? 1 : 0)
                         .add(part.shard.number)
                         .add(part.shard.count)
                         .add(part.shard.times)
                         .digest()
                         .short_hex();
  if (!request.sanitize.empty())
    part.plan_hash = Hasher().add(part.plan_hash).add(request.sanitize).digest().short_hex();
  part.sanitizer_tool = request.sanitize;
  if (origin.resumed) continue_part(part, *origin.resumed);
  if (origin.failed) {
    part.pool.clear();
    part.reruns = origin.failed->run();
  }
  return part;
}

// Returns the mean time of each test in a record or an export.
std::map<std::string, double> seconds_in(const fs::path& file) {
  std::map<std::string, std::vector<double>> all;
  RecordReader reader(file);
  for (RecordReader::Line line{}; (line = reader.next()) != RecordReader::Line::end;) {
    const Result& result = reader.result();
    if (line == RecordReader::Line::result && result.duration_ms > 0)
      all[result.case_name].push_back(*result.duration_ms / 1000);
  }
  std::map<std::string, double> means;
  for (const auto& [name, times] : all)
    means[name] = std::reduce(times.begin(), times.end()) / static_cast<double>(times.size());
  return means;
}

Pasts pasts_for(const Workload& workload, const RunOptions& options) {
  std::vector<std::string> instances;
  for (const Case& instance : workload.cases) {
    if (options.spread || (instance.has_tests() && (options.parallel || instance.program->parallel)))
      instances.push_back(instance.name);
  }
  if (instances.empty()) return {};
  return read_pasts(HistoryDatabase(workload.config.database, HistoryDatabase::Access::read), instances);
}

ExitCode run_here(RunRequest request, RunOrigin origin, const Config& config) {
  // The driver starts while the cases are read.
  auto opening = std::async(std::launch::async, [&] {
    Selection selection = origin.failed ? origin.failed->selection() : request.selection;
    selection.devices = devices_asked_for(request, config);
    return std::make_unique<GpuPool>(config, selection);
  });
  Workload workload(config);
  note_outputs(workload, request.log, request.artifacts.folder);
  if (request.bundle.empty()) {
    load_sources(workload, request.wanted, origin.failed ? origin.failed->selection() : request.selection);
  } else {
    load_bundle(workload, request.wanted, request.selection, request.bundle);
  }
  std::unique_ptr<GpuPool> pool = opening.get();

  const DeviceChoice choice = unless_gpus_are_lost(pool->choice(), config.database);
  if (choice.devices.size() < pool->choice().devices.size()) pool = std::make_unique<GpuPool>(choice.devices);
  workload.matrix.devices = choice.devices;
  workload.gaps.insert(workload.gaps.end(), choice.gaps.begin(), choice.gaps.end());
  if (!std::ranges::all_of(choice.devices, &DeviceInfo::is_cpu)) workload.require_a_toolkit();
  if (!origin.failed)
    std::ranges::move(unchecked_limits(workload.cases, workload.matrix), std::back_inserter(workload.gaps));
  if (choice.fell_back_to_cpu) fmt::print(stderr, "No GPU was found, so kernels run on the CPU.\n");
  if (!request.bundle.empty())
    request.log.rerun_flags.insert(request.log.rerun_flags.end(), {"--bundle", request.bundle});
  if (!request.sanitize.empty()) prepare_to_sanitize(request, workload);
  if (!request.bundle.empty() && !request.artifacts.folder.empty() &&
      is_below(request.artifacts.folder, request.bundle))
    throw InputError("--artifacts would replace the bundle that is run; name another folder");
  std::optional<Artifacts> artifacts;
  if (!request.artifacts.folder.empty()) request.run.watcher = &artifacts.emplace(request.artifacts, workload);

  TestsByLane failed;
  std::vector<DeviceInfo> devices = choice.devices;
  if (origin.failed) {
    origin.failed->narrow(workload);
    failed = origin.failed->lanes_in(workload);
    for (const auto& [lane, tests] : failed) {
      for (const std::string& test : tests)
        request.log.failures_to_judge.insert({TestId{lane.case_name, test}.text(), lane.slot});
    }
    std::erase_if(devices, [&](const DeviceInfo& device) {
      return std::ranges::none_of(failed, [&](const auto& lane) { return lane.first.slot.is_on(device); });
    });
  }
  request.run.sharding =
      Sharding(request.shard, request.times.empty() ? std::map<std::string, double>() : seconds_in(request.times));
  request.log.shard = request.run.sharding.shard();
  RunPart part = part_to_run("run", workload, devices, request, origin);
  // Under --spread, what one card has done is done for all of its model.
  const auto lane_of = [&](const Result& result) {
    LaneKey lane = lane_of_case(result);
    if (request.run.spread) lane.slot.device = result.device_name;
    return lane;
  };
  TestsByLane done;
  std::set<LaneKey> half_done;
  if (origin.resumed || origin.failed) {
    request.run.is_wanted = [&](const Result& result) {
      const LaneKey lane = lane_of(result);
      return (!done.contains(lane) || half_done.contains(lane)) && (!origin.failed || failed.contains(lane));
    };
    request.run.tests_wanted = [&](const Result& result) {
      const LaneKey lane = lane_of(result);
      TestChoice tests;
      if (done.contains(lane)) tests.except = done.at(lane);
      if (origin.failed && !failed.at(lane).contains("")) tests.only = failed.at(lane);
      return tests;
    };
  }

  std::optional<GoldenUpdate> golden;
  if (request.update_golden) golden.emplace(workload);

  SkipTally skips(workload.cases, {.is_spread = request.run.spread,
                                   .has_whole_suites = request.shard.count == 1 && !origin.failed,
                                   .wants_gpus = asks_for_gpus(devices_asked_for(request, config)),
                                   .fell_back_to_cpu = choice.fell_back_to_cpu});
  RunLog log(part, workload, request.log);
  return log.complete([&] {
    if (golden) return log.add_gaps(golden->run(*pool, request.run, log.observer()));
    if (origin.resumed) {
      std::vector<Result> kept = drop_errors(config.database, part, *origin.resumed);
      const CaseFinder finder(workload.cases);
      for (const Result& result : kept) {
        const LaneKey lane = lane_of(result);
        done[lane].insert(result.test);
        skips.add(result);
        // Once a suite has been attempted, only its end tells that no test is missing.
        const Case* instance = finder.case_of(result);
        if (instance != nullptr && instance->has_tests() && result.attempts &&
            std::ranges::count(part.ended_suites, lane.text()) == 0)
          half_done.insert(lane);
      }
      log.carry_over(std::move(kept));
    }
    RunObserver observer = log.observer();
    // A suite that is taken up again may have no test left, and its earlier results count for it.
    observer.planned = [planned = observer.planned, counted = half_done.size()](std::size_t lanes) {
      planned(lanes - std::min(lanes, counted));
    };
    auto globs = workload.tests_to_find();
    if (origin.resumed || request.shard.count > 1) globs.clear();
    std::mutex mutex;
    std::vector<std::string> found;
    observer.judged = [&, judged = observer.judged](std::vector<Result> results) {
      const std::lock_guard lock(mutex);
      for (const Result& result : results) {
        skips.add(result);
        if (!globs.empty()) found.push_back(result.test);
      }
      judged(std::move(results));
    };
    request.run.pasts = pasts_for(workload, request.run);
    run_cases(workload.cases, workload.matrix, *workload.products, workload.cache, *pool, request.run, observer);
    if (const std::string glob = first_unmatched(globs, found); !glob.empty())
      throw InputError(fmt::format("there is no case or test '{}'", glob));
    log.add_gaps(skips.gaps());
  });
}

std::vector<std::string> flags_for_nodes(const RunRequest& request, const Config& config) {
  std::vector<std::string> words;
  for (const std::string& device : devices_asked_for(request, config)) {
    if (device == cpu_device) throw InputError("--slurm runs on GPUs, not on the device `cpu`");
    words.push_back("--device=" + device);
  }
  for (const std::string& device : request.selection.excluded_devices) words.push_back("--exclude-device=" + device);
  // A node that repeats failures takes their drivers from them.
  if (!request.failed || !request.selection.drivers.empty()) {
    for (const std::string& driver : drivers_chosen(config, request.selection)) words.push_back("--driver=" + driver);
  }
  if (!request.sanitize.empty()) words.push_back("--sanitize=" + request.sanitize);
  if (request.run.spread) words.emplace_back("--spread");
  if (const auto count = request.run.parallel)
    words.push_back("--parallel=" + (count == 0U ? "auto" : std::to_string(*count)));
  if (!request.artifacts.folder.empty()) {
    words.push_back("--artifacts=" + fs::absolute(request.artifacts.folder).string());
    words.push_back(fmt::format("--artifacts-size={}", request.artifacts.megabytes));
  }
  return words;
}

// Answers --failed for a run with no failure, by giving that run's own reports and exit code.
ExitCode report_again(const StoredRun& run, const RunLogOptions& options, const Config& config) {
  refuse_to_overwrite({options.record, options.gate.junit, options.gate.markdown}, config);
  const HistoryDatabase database(config.database, HistoryDatabase::Access::read);
  if (!options.record.empty()) {
    const LaneHistory history(database, {});
    std::string lines;
    export_run(history, history.run_named(run.name), [&](std::string_view line) { lines += line; });
    write_file(options.record, lines);
  }
  const ExitCode code = exit_code_of(gate_run(database, run, options.gate));
  fmt::print(stderr, "Run {} has no failure to rerun{}.\n", printable(run.name),
             code == ExitCode::incomplete ? ", but it is incomplete: try --resume" : "");
  return code;
}

ExitCode run_on_slurm(RunRequest request, RunOrigin origin, const Config& config) {
  if (!request.selection.framework_args.empty())
    throw InputError("--slurm takes no arguments after --; put them into the case");
  Workload workload(config);
  note_outputs(workload, request.log, request.artifacts.folder);
  load_sources(workload, request.wanted, origin.failed ? origin.failed->selection() : request.selection);
  workload.require_a_toolkit();
  if (!request.sanitize.empty()) std::ranges::for_each(workload.cases, add_line_info);
  if (origin.failed) origin.failed->narrow(workload);
  if (workload.cases.empty()) throw InputError("no case that failed is chosen");
  RunPart part = part_to_run("slurm", workload, {}, request, origin);
  SlurmRun slurm(workload, part, flags_for_nodes(request, config));
  if (origin.failed) {
    slurm.rerun(origin.failed->failures());
    // Each node answers for the failures on its own GPUs.
    for (const Result& failure : origin.failed->failures()) {
      if (failure.device.empty()) request.log.failures_to_judge.insert(LaneKey::of(failure));
    }
  }

  RunLog log(std::move(part), workload, request.log);
  return log.complete([&] {
    if (origin.resumed) log.carry_over(slurm.resume(*origin.resumed));
    slurm.run(request.run.jobs, log.observer(), [&](RunPart node) { log.add(std::move(node)); });
  });
}

}  // namespace

ExitCode carry_out(RunRequest request, const Config& config) {
  RunOrigin origin;
  if (request.resume) {
    origin.resumed = read_earlier_run(config.database, *request.resume);
    if (!request.log.run_id.empty() && request.log.run_id != origin.resumed->run.name) {
      throw InputError("--resume and --run-id name different runs");
    }
  }
  if (request.failed) {
    const EarlierRun earlier = read_earlier_run(config.database, *request.failed);
    if (origin.failed.emplace(earlier, request.wanted, request.selection).failures().empty()) {
      return report_again(earlier.run, request.log, config);
    }
    request.sanitize = origin.failed->sanitizer_tool(request.sanitize);
  }
  return request.slurm ? run_on_slurm(request, std::move(origin), config)
                       : run_here(request, std::move(origin), config);
}

}  // namespace warpcheck
