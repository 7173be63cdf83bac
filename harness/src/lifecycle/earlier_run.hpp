#pragma once

#include <compare>
#include <map>
#include <string>
#include <vector>

#include "history/store/runs.hpp"
#include "model/case.hpp"
#include "model/lane_key.hpp"

namespace warpcheck {

// A test inside a program, `case::Suite.Test`, runs in the lane of `case`.
LaneKey lane_of_case(const Result& result);

class CaseFinder {
 public:
  explicit CaseFinder(const std::vector<Case>& cases);

  // Returns null if the result belongs to none of the cases.
  const Case* case_of(const Result& result) const;

 private:
  std::map<std::string_view, const Case*> cases_;
};

// A stored run, as --resume and --failed read it.
struct EarlierRun {
  StoredRun run;
  std::vector<RunPart> parts;
  std::vector<Result> results;
  bool was_incomplete = false;
  bool may_lack_tests = false;  // it came from a record that was cut off or had lost lines
};

// Reads the run that `wanted` names: an id, a unique prefix, or "latest".
EarlierRun read_earlier_run(const std::filesystem::path& database, std::string_view wanted);

// Makes `part` continue this host's part of the earlier run. Throws an InputError that says what changed if the two
// parts do not plan the same lanes of the same cases.
void continue_part(RunPart& part, const EarlierRun& earlier);

// Deletes this part's errors from the database, since their rerun may give results of other names. Returns its other
// results, on this part's devices or on no device. Call it after the part is stored as running.
std::vector<Result> drop_errors(const std::filesystem::path& database, const RunPart& part, const EarlierRun& earlier);

}  // namespace warpcheck
