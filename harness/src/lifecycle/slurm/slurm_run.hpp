#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "bundle/bundle_writer.hpp"
#include "lifecycle/slurm/slurm_jobs.hpp"
#include "lifecycle/slurm/slurm_node.hpp"
#include "model/lane_key.hpp"
#include "run/scheduler.hpp"

namespace warpcheck {

// A run whose builds happen here, and whose executions happen in one Slurm job for each node.
class SlurmRun {
 public:
  // `node_flags` are passed to each node's `run`. Throws an InputError if the config does not say where to run.
  SlurmRun(const Workload& workload, RunPart part, std::vector<std::string> node_flags);

  // Cancels the earlier run's leftover jobs, limits the nodes to lanes with no verdict, and returns the kept results.
  std::vector<Result> resume(const EarlierRun& earlier);
  // Limits each node to the failures that happened on it, and drops the nodes that had no failure.
  void rerun(std::vector<Result> failures);

  // Builds the bundle, submits the jobs and waits for them. `part_changed` receives a node's part when the node starts
  // and ends, after the results that precede that change.
  void run(unsigned jobs, const RunObserver& observer, const std::function<void(RunPart)>& part_changed);

 private:
  struct NodeJob {
    SlurmNode* node = nullptr;
    std::string id;
  };

  void build(unsigned jobs);
  void submit(SlurmNode& node);
  // Returns the script, and writes the briefing that it imports.
  std::string prepare_job_script(const SlurmNode& node) const;
  void follow();
  // Returns why the job will add nothing more to its record, or nullopt if it still may.
  std::optional<std::string> ending(const NodeJob& job, const std::optional<SlurmJobs::Queue>& queue) const;
  void pass_on(SlurmNode& node);
  void settle(SlurmNode& node, const std::string& why);
  std::vector<Result> lanes_owed_by(const SlurmNode& node) const;
  LaneKey build_of(const Result& result) const;
  std::vector<Result> failures_on(const SlurmNode& node) const;
  void report_builds_that_ran_nowhere() const;
  void clean_up() const;

  const Workload& workload_;
  RunPart part_;
  std::vector<std::string> node_flags_;
  SlurmJobs jobs_;
  fs::path folder_;
  BundleWriter bundle_;
  std::vector<SlurmNode> nodes_;
  std::vector<Result> failures_;

  RunObserver observer_;
  std::function<void(RunPart)> part_changed_;
  std::map<LaneKey, Result> builds_;  // the results that `warpcheck build` would record
  std::set<LaneKey> reported_builds_;
  std::vector<NodeJob> active_;
  std::map<std::string, std::size_t> lane_counts_;  // by node
  Clock::time_point submitted_;
  Clock::time_point last_answer_;
};

}  // namespace warpcheck
