#pragma once

#include <span>
#include <string>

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
  void update(std::span<const Result> results, std::size_t planned);
  void end(const RunPart& part);

 private:
  void print(const std::string& text);
  std::string progress_text(std::size_t planned) const;

  std::FILE* stream_;
  Style style_;
  bool live_;
  RunSummary summary_;
  StatusCounts counts_;
  Clock::time_point started_ = Clock::now();
  Clock::time_point last_line_ = started_;
};

}  // namespace warpcheck
