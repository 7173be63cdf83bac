#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "model/result.hpp"
#include "model/run_part.hpp"

namespace warpcheck {

// Stores a run while it is in progress. Each write is one transaction, so it is safe against concurrent runs and kill
// -9. A full disk throws a HostError. Only one thread may use a Recorder at a time.
class Recorder {
 public:
  explicit Recorder(const std::filesystem::path& database);
  ~Recorder();

  // Call this when the part starts, and again when it ends, with its final state.
  void write(const RunPart& part);
  // See ResultWriter::place_last().
  void place_last(const std::string& run);
  // If a lane already has a result in this run, any other status replaces `error`; otherwise the worse result is kept.
  // Returns the results, with each failure of this host that was kept in place of the new result.
  //
  // A provisional result is stored only if its lane has no other, and is returned as it is. The next result for that
  // lane replaces it, whatever its status.
  std::vector<Result> write(std::vector<Result> results);
  // See StoredOutputs::of().
  std::string output_of(const Result& result);
  // Deletes the stored results of these lanes.
  void remove(std::span<const Result> results);

 private:
  struct Store;
  std::unique_ptr<Store> store_;
};

}  // namespace warpcheck
