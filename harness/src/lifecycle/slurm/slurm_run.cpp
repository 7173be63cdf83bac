#include "lifecycle/slurm/slurm_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "history/record/record.hpp"
#include "support/interrupt.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

constexpr Seconds record_interval(0.1);
constexpr Seconds longest_queue_interval(15);

const SlurmConfig& slurm_config_of(const Config& config) {
  if (!config.slurm || config.slurm->folder.empty() || (config.slurm->nodes.empty() && config.pool.empty())) {
    throw InputError(
        "--slurm needs a config with `slurm: {folder: ...}`, and with its nodes in `pool` or `slurm.nodes`");
  }
  return *config.slurm;
}

}  // namespace

SlurmRun::SlurmRun(const Workload& workload, RunPart part, std::vector<std::string> node_flags)
    : workload_(workload),
      part_(std::move(part)),
      node_flags_(std::move(node_flags)),
      jobs_(slurm_config_of(workload.config), part_.run),
      folder_(workload.config.slurm->folder / jobs_.name()),
      bundle_(folder_ / "bundle", workload) {
  std::set<std::string> names(workload.config.slurm->nodes.begin(), workload.config.slurm->nodes.end());
  if (names.empty()) {
    for (const auto& [host, gpus] : workload.config.pool) names.insert(host);
  }
  for (const std::string& name : names) nodes_.emplace_back(name, folder_);
}

std::vector<Result> SlurmRun::resume(const EarlierRun& earlier) {
  jobs_.cancel_all();
  std::vector<Result> kept = drop_errors(workload_.config.database, part_, earlier);
  for (const Result& result : kept) reported_builds_.insert(build_of(result));
  for (SlurmNode& node : nodes_) {
    std::ranges::move(node.recall(earlier.parts, kept), std::back_inserter(kept));
  }
  return kept;
}

void SlurmRun::rerun(std::vector<Result> failures) {
  failures_ = std::move(failures);
  for (const Result& failure : failures_) {
    if (failure.device.empty() || std::ranges::count(nodes_, failure.host, &SlurmNode::name) > 0) continue;
    throw InputError(
        fmt::format("{} failed on {}, which is none of the config's nodes", failure.case_name, failure.host));
  }
  std::erase_if(nodes_, [&](const SlurmNode& node) { return failures_on(node).empty(); });
}

LaneKey SlurmRun::build_of(const Result& result) const {
  return {lane_of_case(result).case_name, Slot::of(result).without_device()};
}

std::vector<Result> SlurmRun::failures_on(const SlurmNode& node) const {
  std::vector<Result> own;
  std::ranges::copy_if(failures_, std::back_inserter(own),
                       [&](const Result& failure) { return failure.host == node.name() && !failure.device.empty(); });
  return own;
}

void SlurmRun::run(unsigned jobs, const RunObserver& observer, const std::function<void(RunPart)>& part_changed) {
  observer_ = observer;
  part_changed_ = part_changed;
  try {
    build(jobs);
    for (SlurmNode& node : nodes_) {
      if (node.is_whole() && lanes_owed_by(node).empty()) {
        part_changed_(*node.part());
      } else {
        submit(node);
      }
    }
    follow();
  } catch (...) {
    jobs_.cancel_all();
    for (const NodeJob& job : active_) {
      job.node->mark_interrupted();
      if (job.node->part()) part_changed_(*job.node->part());
    }
    clean_up();
    throw;
  }
  report_builds_that_ran_nowhere();
  clean_up();
}

// Removes the run's shared folder. If a node had trouble, the logs and records are kept for diagnosis.
void SlurmRun::clean_up() const {
  const bool went_well = std::ranges::all_of(nodes_, &SlurmNode::is_whole);
  std::error_code still_open;
  for (const char* spent : {"bundle", "warpcheck"}) fs::remove_all(folder_ / spent, still_open);
  if (went_well) fs::remove_all(folder_, still_open);
}

void SlurmRun::build(unsigned jobs) {
  std::mutex mutex;
  const auto keep = [&](const std::vector<Result>& results) {
    const std::lock_guard lock(mutex);
    for (const Result& result : results) builds_[build_of(result)] = result;
  };
  GpuPool no_devices;
  run_cases(workload_.cases, workload_.matrix, bundle_, workload_.cache, no_devices, {.jobs = jobs}, {.judged = keep});
  bundle_.finish(jobs);
  fs::remove(folder_ / "warpcheck");
  copy_files(own_executable(), folder_ / "warpcheck");
}

// Returns the node's shell script, and writes the briefing file if the script needs it. The job keeps its database on
// the node's own disk, and reports results only through its record.
std::string SlurmRun::prepare_job_script(const SlurmNode& node) const {
  std::vector<std::string> run{"./warpcheck", "run", "--bundle=bundle", "--record=" + node.record().string()};
  run.insert(run.end(), node_flags_.begin(), node_flags_.end());
  std::string briefing;
  if (!failures_.empty()) {
    run.push_back("--failed=" + failures_[0].run);
    for (const Result& failure : failures_on(node)) briefing += record_line(failure);
  }
  if (node.part() && !node.part()->devices.empty()) {
    run.push_back("--resume=" + part_.run);
    RunPart part = *node.part();
    part.label = part_.label;
    part.revision = part_.revision;
    briefing += record_line(part);
    for (const auto& [lane, result] : node.results()) briefing += record_line(result);
  } else {
    run.push_back("--run-id=" + part_.run);
    if (!part_.label.empty()) run.push_back("--label=" + part_.label);
    if (!part_.revision.empty()) run.push_back("--revision=" + part_.revision);
  }

  std::string script =
      fmt::format("export WARPCHECK_HOST={}\ntrap : TERM\nscratch=$(mktemp -d) || exit\n", shell_quote(node.name()));
  if (!briefing.empty()) {
    write_file(node.briefing(), briefing);
    script += shell_command({"./warpcheck", "import", node.briefing()}) + " --db \"$scratch/db\" &&\n";
  }
  return script + shell_command(run) + " --db \"$scratch/db\"\nstatus=$?\nrm -r \"$scratch\"\nexit $status\n";
}

void SlurmRun::submit(SlurmNode& node) {
  node.prepare_for_job();
  const auto& pool = workload_.config.pool;
  try {
    const int gpus = pool.contains(node.name()) ? pool.at(node.name()) : 1;
    active_.push_back({&node, jobs_.submit(node.name(), gpus, prepare_job_script(node), node.log())});
  } catch (const HostError& error) {
    settle(node, error.what());
  }
}

void SlurmRun::follow() {
  submitted_ = last_answer_ = Clock::now();
  for (Clock::time_point asked; !active_.empty(); sleep_interruptibly(record_interval)) {
    for (const NodeJob& job : active_) pass_on(*job.node);
    // The controller serves the whole cluster, so poll it less often as the run gets longer.
    const bool all_ended = std::ranges::all_of(active_, [](const NodeJob& job) { return job.node->has_ended(); });
    const Seconds interval =
        all_ended ? 2 * record_interval : std::min(Seconds(Clock::now() - submitted_) / 5, longest_queue_interval);
    if (Clock::now() - asked < interval) continue;
    const auto queue = jobs_.queue();
    asked = Clock::now();
    if (queue) last_answer_ = asked;
    std::erase_if(active_, [&](const NodeJob& job) {
      const auto why = ending(job, queue);
      if (!why) return false;
      if (!queue || queue->contains(job.id)) jobs_.cancel(job.id);
      pass_on(*job.node);
      settle(*job.node, *why);
      return true;
    });
  }
}

std::optional<std::string> SlurmRun::ending(const NodeJob& job, const std::optional<SlurmJobs::Queue>& queue) const {
  if (!job.node->damage().empty()) return "its record cannot be read: " + job.node->damage();
  const Seconds time_limit(workload_.config.slurm->pending_timeout);
  if (!queue) {
    if (Clock::now() - last_answer_ < time_limit && !job.node->has_ended()) return std::nullopt;
    return fmt::format("Slurm has not answered for {} s", time_limit.count());
  }
  if (!queue->contains(job.id)) {
    const std::string log(trim(shorten(try_read_file(job.node->log()).value_or(""), 600)));
    return fmt::format("job {} ended before its record did; {} {}", job.id, job.node->log().string(),
                       log.empty() ? "is empty" : "says:\n" + log);
  }
  const SlurmJobs::Queued& queued = queue->at(job.id);
  if (!queued.pending || Clock::now() - submitted_ < time_limit) return std::nullopt;
  return fmt::format("job {} was still pending after {} s ({})", job.id, time_limit.count(), queued.reason);
}

void SlurmRun::pass_on(SlurmNode& node) {
  const std::string before = node.part() ? record_line(*node.part()) : "";
  observer_.judged(node.read_on());
  if (!node.part() || record_line(*node.part()) == before) return;
  part_changed_(*node.part());
  lane_counts_[node.name()] = node.results().size() + (node.has_ended() ? 0 : lanes_owed_by(node).size());
  std::size_t planned = 0;
  for (const auto& [name, count] : lane_counts_) planned += count;
  observer_.planned(planned);
}

// Reports each lane that an unfinished node still owes as error/node_lost. Only the record shows whether a node
// finished, since Slurm reports success even for jobs that never ran.
void SlurmRun::settle(SlurmNode& node, const std::string& why) {
  if (node.is_complete()) return;
  std::vector<Result> owed = lanes_owed_by(node);
  for (Result& lane : owed) {
    reported_builds_.insert(build_of(lane));
    lane.host = node.name();
    lane.status = Status::error;
    lane.cause = Cause::node_lost;
    lane.detail = fmt::format("node {} is lost: {}", node.name(), why);
  }
  observer_.judged(std::move(owed));
  node.mark_interrupted();
  part_changed_(node.part().value_or(RunPart{.host = node.name(), .command = "run", .state = RunState::interrupted}));
}

std::vector<Result> SlurmRun::lanes_owed_by(const SlurmNode& node) const {
  std::set<LaneKey> done;
  for (const auto& [key, result] : node.results()) done.insert(lane_of_case(result));
  std::vector<Result> owed;
  const auto owe = [&](const Result& lane) {
    if (!lane.device.empty() && !done.contains(lane_of_case(lane))) owed.push_back(lane_fields_of(lane));
  };
  if (!failures_.empty()) {
    std::ranges::for_each(failures_on(node), owe);
    return owed;
  }
  const std::vector<DeviceInfo> devices = node.part() ? node.part()->devices : std::vector<DeviceInfo>();
  const auto owe_each = [&](const Case& instance, std::vector<Lane> lanes) {
    for (Lane& lane : lanes) {
      if (devices.empty() && !lane.skip && !instance.is_build_only()) lane.result.device = node.name() + ":unknown";
      owe(lane.result);
    }
  };
  for (const Build& build : plan_builds(workload_.cases, workload_.matrix)) {
    for (const Case* instance : build.cases)
      owe_each(*instance, lanes_of(*instance, *build.toolkit, build.target, devices));
  }
  for (const Case& instance : workload_.cases) {
    if (!instance.needs_build()) owe_each(instance, lanes_without_toolkit(instance, devices, true));
  }
  return owed;
}

void SlurmRun::report_builds_that_ran_nowhere() const {
  std::set<LaneKey> covered = reported_builds_;
  for (const SlurmNode& node : nodes_) {
    for (const auto& [lane, result] : node.results()) covered.insert(build_of(result));
  }
  std::set<LaneKey> failed;
  for (const Result& failure : failures_) failed.insert(build_of(failure));
  for (const auto& [build, result] : builds_) {
    if (!covered.contains(build) && (failures_.empty() || failed.contains(build))) observer_.judged({result});
  }
}

}  // namespace warpcheck
