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

// One node's share of a Slurm run, as far as its record in the shared folder tells.
class SlurmNode {
 public:
  SlurmNode(std::string name, const fs::path& folder);

  const std::string& name() const { return name_; }
  fs::path record() const { return stem_ + ".jsonl"; }
  fs::path log() const { return stem_ + ".log"; }
  // What the job must know of an earlier run.
  fs::path briefing() const { return stem_ + ".earlier.jsonl"; }

  // Only those with a device: the submitting host speaks for the others.
  const std::map<LaneKey, Result>& results() const { return results_; }
  const std::optional<RunPart>& part() const { return part_; }
  bool has_ended() const { return part_ && part_->state != RunState::running; }
  bool is_complete() const { return part_ && part_->state == RunState::complete; }
  // Complete, with no gap and no error.
  bool is_whole() const;

  // Takes the whole lines that the record has gained, and returns the results among them that are news.
  std::vector<Result> read_on();
  // Why the rest of the record cannot be read; empty if it can.
  const std::string& damage() const { return damage_; }
  // Takes its part and its verdicts from a stored run, and then those in the record that a killed submitter left.
  // Returns the latter.
  std::vector<Result> recall(const std::vector<RunPart>& parts, const std::vector<Result>& verdicts,
                             const LaneFinder& finder);
  // Starts an empty record.
  void prepare_for_job();
  void mark_interrupted();

 private:
  std::string new_lines();
  bool take(const Result& result);

  std::string name_;
  std::string stem_;
  std::uint64_t bytes_read_ = 0;
  std::map<LaneKey, Result> results_;
  std::optional<RunPart> part_;
  std::string damage_;
};

}  // namespace warpcheck
