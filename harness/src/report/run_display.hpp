#pragma once

#include <map>
#include <set>
#include <span>
#include <string>

#include "model/lane_key.hpp"
#include "model/run_part.hpp"
#include "report/run_summary.hpp"
#include "support/system.hpp"

namespace warpcheck {

// Shows a run's progress: a live count on a terminal, or plain lines in a log. Only one thread may use it at a time.
class RunDisplay {
 public:
  RunDisplay(std::FILE* stream, Rerun rerun);

  void begin(const RunPart& part, std::size_t cases);
  // Call this regularly even with no new results, so that the elapsed time is updated.
  // `planned` counts lanes. The first `carried_over` results of the run are from before it was resumed.
  void update(std::span<const Result> results, std::size_t planned, std::size_t carried_over);
  void end(const RunPart& part);

 private:
  struct ShownVerdict {
    Status status = Status::error;
    Cause cause = Cause::none;
    bool has_line = false;
  };

  bool needs_line(const Result& result, std::size_t lanes);
  void count(const Result& result, std::size_t carried_over);
  void print(const std::string& text);
  std::string progress_text(std::size_t lanes) const;

  std::FILE* stream_;
  Style style_;
  bool live_;
  RunSummary summary_;
  StatusCounts counts_;
  StatusCounts verdicts_seen_;  // includes the provisional ones
  std::map<LaneKey, ShownVerdict> provisional_;
  std::set<LaneKey> suites_;   // the planned lanes that have given a test's result
  std::size_t unplanned_ = 0;  // the results of those lanes after the first of each
  Clock::time_point started_ = Clock::now();
  Clock::time_point last_line_ = started_;
};

}  // namespace warpcheck
