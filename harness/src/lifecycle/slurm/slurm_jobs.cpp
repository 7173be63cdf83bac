#include "lifecycle/slurm/slurm_jobs.hpp"

#include <fmt/format.h>
#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "support/errors.hpp"
#include "support/hash.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

const Capture slurm_capture{.timeout = Seconds(120), .errors = Capture::Errors::separate};

// Starts scancel directly, because run_command refuses to start anything once the run has been told to stop.
void run_scancel(const std::vector<std::string>& words) {
  const Child scancel({words}, {{STDOUT_FILENO, STDERR_FILENO}});
  const auto deadline = deadline_after(Seconds(20));
  while (!scancel.has_exited() && Clock::now() < deadline) std::this_thread::sleep_for(Seconds(0.01));
}

}  // namespace

SlurmJobs::SlurmJobs(SlurmConfig config, const std::string& run)
    : config_(std::move(config)), name_("warpcheck-" + digest_of(run).short_hex()) {
  for (const char* program : {"sbatch", "squeue", "scancel"}) {
    if (!find_program(program)) throw HostError(fmt::format("--slurm needs Slurm's {}, which is not on PATH", program));
  }
  // A run that is resumed cancels its old jobs before sbatch has said anything.
  static const RE2 option(R"((?:^| )(?:--clusters?[= ]|-M ?)(\S+))", RE2::Latin1);
  if (std::string named; RE2::PartialMatch(join(config_.options, " "), option, &named)) {
    for (const std::string& cluster : split(named, ',')) clusters_.insert(cluster);
  }
}

std::string SlurmJobs::submit(const std::string& node, int gpus, const std::string& script, const fs::path& log) {
  // Later options win, so the config's options can override --gres but not the options appended after them.
  std::vector<std::string> sbatch{"sbatch"};
  // Slurm refuses --gres beside another way to ask for GPUs.
  const auto asks_for_gpus = [](const std::string& option) {
    return option.starts_with("--gpus") || option.starts_with("-G");
  };
  if (std::ranges::none_of(config_.options, asks_for_gpus)) sbatch.push_back(fmt::format("--gres=gpu:{}", gpus));
  if (!config_.partition.empty()) sbatch.push_back("--partition=" + config_.partition);
  sbatch.insert(sbatch.end(), config_.options.begin(), config_.options.end());
  // --no-requeue is needed because a requeued job would overwrite its record.
  sbatch.insert(sbatch.end(),
                {"--parsable", "--no-requeue", "--nodes=1", "--nodelist=" + node, "--job-name=" + name_,
                 "--chdir=" + log.parent_path().string(), "--output=" + log.filename().string(), "--wrap=" + script});
  const Finished submitted = run_command({sbatch}, slurm_capture);
  // Some sites print a banner first. The answer is the last line that holds an id, or an id and a cluster.
  static const RE2 answer(R"((?sm).*^(\d+)(?:;(\S+))?$)", RE2::Latin1);
  std::string id;
  std::string cluster;
  if (!submitted.success() || !RE2::PartialMatch(submitted.output, answer, &id, &cluster)) {
    throw HostError(submitted.timed_out ? "sbatch did not answer"
                                        : std::string(trim(submitted.errors + submitted.output)));
  }
  if (!cluster.empty()) clusters_.insert(cluster);
  return id;
}

std::vector<std::string> SlurmJobs::about_own_jobs(const char* program, std::vector<std::string> words) const {
  words.insert(words.begin(), {program, "--name=" + name_});
  if (!clusters_.empty())
    words.insert(words.begin() + 1, "--clusters=" + join({clusters_.begin(), clusters_.end()}, ","));
  return words;
}

std::optional<SlurmJobs::Queue> SlurmJobs::queue() const {
  // Unset the user's SQUEUE_* filters, which could hide this run's jobs.
  Command squeue{about_own_jobs("squeue", {"--all", "--noheader", "--format=%i|%t|%r"})};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (text.starts_with("SQUEUE_")) squeue.environment[std::string(text.substr(0, text.find('=')))] = std::nullopt;
  }
  const Finished listed = run_command(squeue, slurm_capture);
  if (!listed.success()) return std::nullopt;
  Queue jobs;
  for (const std::string& line : split(listed.output, '\n')) {
    const auto fields = split(line, '|');
    // A job on a dead node stays "completing" (CG) until the node returns, so that state counts as ended.
    if (fields.size() >= 3 && fields[1] != "CG") jobs[fields[0]] = {fields[1] == "PD", fields[2]};
  }
  return jobs;
}

void SlurmJobs::cancel(const std::string& id) const { run_scancel(about_own_jobs("scancel", {id})); }

void SlurmJobs::cancel_all() const { run_scancel(about_own_jobs("scancel", {fmt::format("--user={}", getuid())})); }

}  // namespace warpcheck
