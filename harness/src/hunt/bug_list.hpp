#pragma once

#include <deque>
#include <mutex>
#include <set>
#include <string>

#include "hunt/finding.hpp"

namespace warpcheck {

// The failures of one shape and one range of settings.
struct Bug {
  std::set<std::string> shape;
  Evidence evidence;
  std::string known_as;            // the case that showed it before this hunt, if any
  std::optional<Finding> finding;  // the first that was confirmed, or else the last that was tried
  fs::path file;                   // where its case was written
  std::string variant_of;          // the case of the bug that it probably is, in another shape
  std::size_t failures = 0;
  std::size_t shrunk = 0;  // how many of the failures were shrunk to the end

  bool is_new() const { return !file.empty() && variant_of.empty(); }
  bool is_confirmed() const { return !known_as.empty() || (finding && finding->doubt.empty()); }
  bool leads(const Bug& other) const {
    return !other.variant_of.empty() && other.variant_of == (is_new() ? file.string() : known_as);
  }
};

// Groups failures by their causes. No bug takes a failure that shows with a setting with which that bug does not. The
// class is thread-safe.
class BugList {
 public:
  // Notes the shapes of those cases that are expected to fail on one of the lanes, or that have no `known` at all.
  BugList(const std::vector<Case>& cases, const std::vector<Result>& lanes, const std::vector<Toolkit>& toolkits,
          fs::path folder);

  // Counts a failure that is not yet shrunk as one more of a bug that has been met several times, if it looks like one.
  bool count_if_familiar(const std::set<std::string>& shape,
                         const std::function<bool(const std::string& setting)>& shows_with);
  // Counts a shrunk failure. Returns its bug if it has to be confirmed, and then passed to add().
  Bug* count(const std::set<std::string>& shape, const Evidence& evidence);
  // Writes a confirmed finding below the folder. Returns its file if it is a new bug, and otherwise an empty path.
  fs::path add(Bug& bug, Finding finding);

  std::vector<Bug> met() const;

 private:
  Bug* explaining(const std::set<std::string>& shape, const std::function<bool(const Bug&)>& is_fit);
  Bug* confirmed_bug_for(const std::set<std::string>& shape, const Evidence& evidence);

  fs::path folder_;
  mutable std::mutex mutex_;
  std::deque<Bug> bugs_;
};

}  // namespace warpcheck
