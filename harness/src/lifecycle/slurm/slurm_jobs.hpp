#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "model/config.hpp"
#include "support/files.hpp"

namespace warpcheck {

// The batch jobs of one run. They share a job name and are cancelled by that name, which also reaches a job whose id
// was never learned or that a killed run left behind.
class SlurmJobs {
 public:
  struct Queued {
    bool pending = false;
    std::string reason;
  };
  using Queue = std::map<std::string, Queued>;

  SlurmJobs(SlurmConfig config, const std::string& run);

  const std::string& name() const { return name_; }
  // Submits the script to run in the log's folder, and returns the job's id. Throws a HostError with sbatch's message
  // if Slurm refuses the job.
  std::string submit(const std::string& node, int gpus, const std::string& script, const fs::path& log);
  // Returns the jobs that have not ended, by id, or nullopt if the controller does not answer.
  std::optional<Queue> queue() const;
  // Cancelling works even after Ctrl-C.
  void cancel(const std::string& id) const;
  void cancel_all() const;

 private:
  std::vector<std::string> about_own_jobs(const char* program, std::vector<std::string> words) const;

  SlurmConfig config_;
  std::string name_;
  std::set<std::string> clusters_;  // that the config or sbatch has named
};

}  // namespace warpcheck
