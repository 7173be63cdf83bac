#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "history/store/recorder.hpp"
#include "lifecycle/gate.hpp"
#include "lifecycle/tally.hpp"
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
  std::vector<std::string> rerun_flags;  // what a suggested command needs beyond its lane
};

// This host's part of a new run. Throws an InputError if the database has it already.
RunPart new_run_part(const std::string& command, const Workload& workload, const std::vector<DeviceInfo>& devices,
                     const RunLogOptions& options);

// Takes a run's results from any thread, and passes them in batches to the database, the record and the output.
// If one of those cannot be written, it stops the run.
class RunLog {
 public:
  RunLog(RunPart part, const Workload& workload, RunLogOptions options);
  RunLog(const RunLog&) = delete;
  RunLog& operator=(const RunLog&) = delete;
  ~RunLog();

  RunObserver observer();
  // Fills in the run, and the host if a result names none. They are stored together or not at all.
  void add(std::vector<Result> results);
  // A node's part of this run, stored after the results added so far. What it lacks, the run lacks.
  void add(RunPart node);
  // The verdicts of an earlier try at this run. They go wherever new ones do, but for --json. Call it before add().
  void carry_over(std::vector<Result> results);

  // Calls `work`, stores the part as complete or interrupted, writes the reports and gives the exit code.
  ExitCode complete(const std::function<void()>& work);

 private:
  struct Batch {
    std::vector<Result> results;
    std::size_t carried_over = 0;  // the first so many
    std::vector<RunPart> nodes;
  };

  void name_run_in(auto& line) const;
  void pass_batches();
  void pass_batch(const Batch& batch);
  void write_part(const RunPart& part);
  std::vector<std::string> gaps() const;
  void stop_passing();
  ExitCode exit_code();

  RunPart part_;
  fs::path database_;
  RunLogOptions options_;
  std::optional<Recorder> recorder_;
  FileDescriptor record_;
  std::optional<RunDisplay> display_;  // absent under --json
  Tally tally_;
  std::map<std::string, RunPart> nodes_;
  std::atomic<std::size_t> planned_ = 0;
  std::size_t carried_over_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  Batch waiting_;
  bool closing_ = false;
  std::string fault_;
  std::jthread passer_;
};

}  // namespace warpcheck
