#pragma once

#include <optional>
#include <string>

#include "bisect/search.hpp"
#include "history/store/lane_history.hpp"

namespace warpcheck {

// What the history knows of a failure and of how it began.
struct StoredRange {
  Result failure;  // the latest
  bool is_standing = false;
  Result first_bad;
  std::optional<Result> last_good;
  // An older pass, for a failure that turns out to come only sometimes. Too many passes follow it for all to be luck,
  // unless it is the oldest.
  std::optional<Result> long_good;
  std::map<std::string, Packages> packages;  // by the runs of these two passes
  bool is_unsteady = false;                  // passes and failures have alternated since then
  std::string sanitizer_tool;                // if it takes one to see the failure

  // Returns whether the search should start again from `long_good`, because `last_good` may have passed by luck.
  bool may_be_older(const BisectFinding& finding) const {
    return finding.kind == BisectFinding::Kind::no_commit &&
           (is_unsteady || finding.before.failures < finding.before.tries);
  }
};

// Chooses among the failures of the chosen lanes. One that stands comes before one that has gone, a new one before a
// known one, one that had passed before one that never did, then the latest, and then a test before its suite.
std::optional<StoredRange> stored_range(const HistoryDatabase& database, HistoryFilter filter);

}  // namespace warpcheck
