#pragma once

#include <filesystem>
#include <set>
#include <span>

#include "history/store/result_writer.hpp"
#include "history/store/stored_outputs.hpp"
#include "model/lane_key.hpp"

namespace warpcheck {

// Stores a run while it is in progress. Each write is one transaction, so it is safe against concurrent runs and kill
// -9. A full disk throws a HostError. Only one thread may use a Recorder at a time.
class Recorder {
 public:
  explicit Recorder(const std::filesystem::path& file) : database_(file, HistoryDatabase::Access::create) {}

  // Call this when the part starts, and again when it ends, with its final state.
  void write(const RunPart& part);
  void place_last(const std::string& run) { writer_.place_last(run); }
  // If a lane already has a result in this run, any other status replaces `error`; otherwise the worse result is kept.
  // Returns the results, with each failure of this host that was kept in place of the new result.
  //
  // A provisional result is stored only if its lane has no other, and is returned as it is. The next result for that
  // lane replaces it, whatever its status.
  std::vector<Result> write(std::vector<Result> results);
  std::string output_of(const Result& result) { return outputs_.of(result); }
  // Deletes the stored results of these lanes.
  void remove(std::span<const Result> results);

 private:
  using LaneInRun = std::pair<std::string, LaneKey>;

  HistoryDatabase database_;
  ResultWriter writer_{database_};
  StoredOutputs outputs_{database_};
  std::set<LaneInRun> provisional_;  // the lanes whose stored result is a provisional one from here
};

}  // namespace warpcheck
