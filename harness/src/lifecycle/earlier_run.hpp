#pragma once

#include <compare>
#include <map>
#include <string>
#include <vector>

#include "history/store/runs.hpp"
#include "model/case.hpp"
#include "model/lane_key.hpp"

namespace warpcheck {

// Tells which lane a result came from. A test inside a program, `case::Suite.Test`, came from that of `case`.
class LaneFinder {
 public:
  explicit LaneFinder(const std::vector<Case>& cases);

  // Null if it is of none of the cases.
  const Case* case_of(const Result& result) const;
  LaneKey lane_of(const Result& result) const;
  // Takes out, and returns, all the results of each lane that has an `error`.
  std::vector<Result> take_unsettled(std::vector<Result>& results) const;

 private:
  std::map<std::string_view, const Case*> cases_;
};

// A stored run that a new one goes on from.
struct EarlierRun {
  StoredRun run;
  std::vector<RunPart> parts;
  std::vector<Result> results;
};

// `wanted` is as for find_run.
EarlierRun read_earlier_run(const std::filesystem::path& database, std::string_view wanted);

// Makes `part` the continuation of its share of that run. Throws an InputError that says what changed if it would not
// owe the same lanes of the same cases.
void continue_part(RunPart& part, const EarlierRun& earlier);

// Returns the verdicts of this part's devices, and of no device. Lanes with an error are removed from the database:
// they run again, and need not give results of the same names. Call it once the part is stored as running.
std::vector<Result> drop_unsettled_lanes(const std::filesystem::path& database, const RunPart& part,
                                         const EarlierRun& earlier, const LaneFinder& finder);

}  // namespace warpcheck
