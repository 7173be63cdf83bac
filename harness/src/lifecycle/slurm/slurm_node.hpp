#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lifecycle/earlier_run.hpp"
#include "model/lane_key.hpp"
#include "support/files.hpp"

namespace warpcheck {

// One node's share of a Slurm run, as read from the node's record in the shared folder.
class SlurmNode {
 public:
  SlurmNode(std::string name, const fs::path& folder);

  const std::string& name() const { return name_; }
  fs::path record() const { return stem_ + ".jsonl"; }
  fs::path log() const { return stem_ + ".log"; }
  // The file of earlier results that the node's job imports for --resume or --failed.
  fs::path briefing() const { return stem_ + ".earlier.jsonl"; }

  // Holds only results that have a device. The submitting host reports the lanes that have none.
  const std::map<LaneKey, Result>& results() const { return results_; }
  const std::optional<RunPart>& part() const { return part_; }
  bool has_ended() const { return part_ && part_->state != RunState::running; }
  bool is_complete() const { return part_ && part_->state == RunState::complete; }
  // Returns whether the node's part is complete, with no gap and no error.
  bool is_whole() const;

  // Reads the lines added to the record since the last call, and returns the results not seen before.
  std::vector<Result> read_on();
  // Returns why the rest of the record cannot be read, or an empty string if the record is sound.
  const std::string& damage() const { return damage_; }
  // Restores the node's part and results from a stored run, and then reads the record that a killed submitter left
  // behind. Returns the results found only in that record, without its errors.
  std::vector<Result> recall(const std::vector<RunPart>& parts, const std::vector<Result>& verdicts);
  // Empties the record and the log, and marks the node's part as running.
  void prepare_for_job();
  void mark_interrupted();

 private:
  std::string new_lines();
  bool record(const Result& result);

  std::string name_;
  std::string stem_;
  std::uint64_t bytes_read_ = 0;
  std::map<LaneKey, Result> results_;
  std::optional<RunPart> part_;
  std::string damage_;
};

}  // namespace warpcheck
