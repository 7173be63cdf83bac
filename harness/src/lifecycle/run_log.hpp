#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <set>
#include <thread>

#include "history/store/recorder.hpp"
#include "lifecycle/gate.hpp"
#include "model/lane_key.hpp"
#include "plan/workload.hpp"
#include "report/run_display.hpp"
#include "run/scheduler.hpp"

namespace warpcheck {

// The flags of `run` and `build` that name a run and say where its results go.
struct RunLogOptions {
  std::string run_id;
  std::string label;
  std::string revision;
  fs::path record;
  GateOptions gate;
  bool json = false;
  bool fails_fast = false;
  Shard shard;
  std::vector<std::string> chosen;  // see RunPart
  Scope scope;
  std::set<LaneKey> failures_to_judge;  // under --failed; each needs a result that is not a skip

  std::vector<std::string> rerun_flags;  // added to each suggested rerun command, such as --config
};

// Returns what a command that reruns one of the workload's lanes needs, besides the lane.
Rerun rerun_of(const Workload& workload, std::vector<std::string> flags);

// Tells the workload's builds which files the run writes, besides a `folder` of artifacts or a bundle.
void note_outputs(Workload& workload, const RunLogOptions& options, const fs::path& folder);

// Returns this host's part of a new run. Throws an InputError if the database already has that part.
RunPart new_run_part(const std::string& command, const Workload& workload, const std::vector<DeviceInfo>& devices,
                     const RunLogOptions& options);

// Throws an InputError if the options contradict each other, name no run, or would overwrite an input.
void check_run_log_options(const RunPart& part, const Workload& workload, const RunLogOptions& options);

// Takes a run's results from any thread, and passes them in batches to the database, the record and the output. If any
// of the three cannot be written, the log stops the run.
class RunLog {
 public:
  RunLog(RunPart part, const Workload& workload, RunLogOptions options);
  RunLog(const RunLog&) = delete;
  RunLog& operator=(const RunLog&) = delete;
  ~RunLog();

  RunObserver observer();
  // Queues results, filling in their run and any missing host. The results of one call are stored atomically. A
  // provisional result goes only to the database and the terminal, and a final one for its lane must follow it.
  void add(std::vector<Result> results);
  // Queues a Slurm node's part, to be stored after the results added so far.
  void add(RunPart node);
  // Queues the results that a resumed run already has. They are treated like new results, except that --json does not
  // print them. Call this before add().
  void carry_over(std::vector<Result> results);

  // Makes the run incomplete, if there is any such reason.
  void add_gaps(const std::vector<std::string>& gaps) { gaps_.insert(gaps_.end(), gaps.begin(), gaps.end()); }

  // Calls `work`, stores the part as complete or interrupted, writes the reports and gives the exit code.
  ExitCode complete(const std::function<void()>& work);

 private:
  struct Batch {
    std::vector<Result> results;
    std::size_t carried_over = 0;  // how many leading `results` came from carry_over()
    std::size_t output_bytes = 0;
    std::vector<RunPart> nodes;

    bool is_full() const;
  };

  void name_run_in(auto& line) const;
  void pass_batches();
  void store_new_packages();
  void pass_batch(Batch& batch);
  void write_lines(std::span<const Result> results, std::size_t carried_over);
  void write_part(const RunPart& part);
  void stop_passing();
  ExitCode exit_code();

  RunPart part_;
  fs::path database_;
  std::shared_ptr<const Acceptances> accepted_;
  bool has_other_hosts_;
  RunLogOptions options_;
  std::optional<Recorder> recorder_;
  FileDescriptor record_;
  std::optional<RunDisplay> display_;  // absent under --json
  std::atomic<std::size_t> planned_ = 0;
  std::size_t carried_over_ = 0;
  std::vector<std::string> gaps_;
  Clock::time_point next_packages_;

  std::mutex mutex_;
  std::condition_variable changed_;
  Batch waiting_;
  std::vector<std::string> ended_suites_;
  std::set<std::string> sharing_gpus_;
  decltype(RunPart::packages) packages_;
  bool has_new_packages_ = false;
  std::atomic<bool> has_failed_fast_ = false;
  bool closing_ = false;
  std::string fault_;
  std::jthread passer_;
};

}  // namespace warpcheck
