#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace warpcheck {

struct Commit {
  std::string id;
  std::vector<std::string> parents;
};

enum class CommitAnswer { pass, fail, untestable };

struct FailureCount {
  unsigned failures = 0;
  unsigned tries = 0;
};

struct BisectFinding {
  enum class Kind {
    commit,
    range,           // one of `commits` is to blame, and those that would tell which cannot be tested
    no_commit,       // the good commit fails as often as the others
    not_reproduced,  // nothing failed
    untestable,      // the good or the bad commit, which `commits` names, cannot be tested
    undecided,       // the tries ran out, and `commits` has the likeliest
  };

  Kind kind = Kind::undecided;
  std::vector<std::string> commits;  // oldest first
  double confidence = 0;             // the probability that `commits` holds the cause, or that no commit is to blame
  FailureCount before;               // of the commits that lack the cause, or else of the good commit
  FailureCount after;                // of the others
};

// Where the search stands before a try.
struct SearchProgress {
  std::size_t suspects = 0;  // the commits that are about as likely as the likeliest, or none if the good one fails too
  double probability = 0;    // of the likeliest answer
};

inline constexpr unsigned default_bisect_tries = 600;
// How often the bad commit must pass, with no failure anywhere, for the search to give up.
constexpr unsigned tries_to_reproduce(unsigned most_tries) { return (most_tries + 19) / 20; }

struct SearchOptions {
  unsigned most_tries = default_bisect_tries;
  std::function<void(const SearchProgress&)> progress;
};

// Finds the commit from which on a test fails more often, whatever its rates before and after. `commits` are those that
// the bad commit has and `good` lacks, each after its parents, so the bad one is last. The same answers always lead to
// the same questions.
BisectFinding find_first_bad(const std::string& good, const std::vector<Commit>& commits,
                             const std::function<CommitAnswer(const std::string& commit)>& try_commit,
                             const SearchOptions& options = {});

}  // namespace warpcheck
