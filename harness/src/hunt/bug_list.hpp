#pragma once

#include <deque>
#include <mutex>
#include <set>
#include <string>

#include "hunt/finding.hpp"

namespace warpcheck {

// The failures that are taken for one bug.
struct Bug {
  std::set<std::string> shape;
  std::string known_as;            // the case that showed it before this hunt, if any
  std::optional<Finding> finding;  // the first that was confirmed, or else the last that was tried
  fs::path file;                   // where a new bug's case was written
  fs::path variant_of;             // the case of an earlier new bug that is probably the same
  std::size_t failures = 0;
  std::size_t shrunk = 0;  // how many of the failures were shrunk to the end

  bool is_confirmed() const { return !known_as.empty() || (finding && finding->doubt.empty()); }
};

// Groups failures by their shapes. A failure belongs to a bug if it has all the ideas of that bug's shape, and for a
// tensor kernel no others. The class is thread-safe.
class BugList {
 public:
  // Notes the shapes of those cases that are expected to fail on one of the lanes, or that have no `known` at all.
  BugList(const std::vector<Case>& cases, const std::vector<Result>& lanes, fs::path folder);

  // Counts a failure that is not yet shrunk as one more of a bug that has been met several times, if it looks like one.
  bool count_if_familiar(const std::set<std::string>& shape);
  // Counts a shrunk failure. Returns true if it has to be confirmed, and then passed to add().
  bool count(const std::set<std::string>& shape);
  // Writes a confirmed finding to the folder, and returns its file. Returns an empty path if it adds nothing.
  fs::path add(Finding finding);

  std::vector<Bug> met() const;

 private:
  Bug* explaining(const std::set<std::string>& shape, bool (*is_fit)(const Bug&));

  fs::path folder_;
  mutable std::mutex mutex_;
  std::deque<Bug> bugs_;
};

}  // namespace warpcheck
