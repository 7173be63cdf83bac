#pragma once

#include <span>
#include <string>

#include "model/run_part.hpp"
#include "report/run_summary.hpp"
#include "support/system.hpp"

namespace warpcheck {

// A run as a person watches it: a live count on a terminal, plain lines in a log. One thread uses it at a time.
class RunDisplay {
 public:
  RunDisplay(std::FILE* stream, Rerun rerun);

  void begin(const RunPart& part, std::size_t cases);
  // Call it now and then even with no results, so that the clock moves.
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
