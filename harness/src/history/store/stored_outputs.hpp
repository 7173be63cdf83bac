#pragma once

#include <string>

#include "history/store/database.hpp"
#include "model/result.hpp"

namespace warpcheck {

// Results come from the history without their `output`, since a run's outputs may not fit in memory together. This
// reads them one at a time.
class StoredOutputs {
 public:
  explicit StoredOutputs(const HistoryDatabase& database);

  // Returns the output that the result's host stored for its lane and run, or an empty string if there is none.
  std::string of(const Result& result);

 private:
  SqlStatement find_;
};

}  // namespace warpcheck
