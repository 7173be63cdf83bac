#include "bisect/search.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <span>

#include "bisect/belief.hpp"

namespace warpcheck {
namespace {

constexpr double certainty = 0.9999;
// Another commit must promise this much more than a repeat, which needs no build.
constexpr double cost_of_a_build = 2;

// Commits are known by their place: the good one first, and the bad one last.
class Search {
 public:
  using Kind = BisectFinding::Kind;

  Search(const std::string& good, std::vector<Commit> commits,
         const std::function<CommitAnswer(const std::string&)>& try_commit, const SearchOptions& options)
      : commits_(std::move(commits)), try_commit_(try_commit), options_(options) {
    commits_.insert(commits_.begin(), {good});
    for (std::size_t n = 0; n < commits_.size(); ++n) {
      places_[commits_[n].id] = n;
      std::vector<bool> own(commits_.size());
      own[0] = own[n] = true;
      follows_good_.push_back(n == 0);
      for (const std::string& id : commits_[n].parents) {
        const auto parent = places_.find(id);
        if (parent == places_.end()) continue;
        std::transform(own.begin(), own.end(), ancestry_[parent->second].begin(), own.begin(), std::logical_or());
        if (follows_good_[parent->second]) follows_good_[n] = true;
      }
      ancestry_.push_back(std::move(own));
    }
    is_untestable_.resize(commits_.size());
    belief_.emplace(ancestry_);
  }

  BisectFinding run() {
    const std::size_t bad = commits_.size() - 1;
    for (std::size_t next = 0;;) {
      ask(next);
      if (is_untestable_[next] && (next == 0 || next == bad)) return {Kind::untestable, {commits_[next].id}};
      if (std::ranges::none_of(seen_, &Seen::has_failed)) {
        if (tries_ > tries_to_reproduce(options_.most_tries)) return finding(Kind::not_reproduced, {});
        next = bad;
        continue;
      }
      const std::vector<std::size_t> causes = likeliest_causes();
      const bool is_certain = probability_of(causes) >= certainty;
      if (is_certain && causes[0] == 0) return finding(Kind::no_commit, causes);
      // A machine that went wrong on the way would make every later try fail, so the last one must be a pass.
      if (is_certain && !seen_.back().has_failed && !distrust_side_branch(causes[0]))
        return finding(causes.size() == 1 ? Kind::commit : Kind::range, causes);
      if (tries_ >= options_.most_tries) return finding(Kind::undecided, causes);
      next = is_certain ? last_passed_without(causes[0]) : most_telling();
    }
  }

 private:
  struct Seen {
    std::size_t commit;
    bool has_failed;
  };

  SearchProgress progress() const {
    const std::vector<double> all = belief_->probabilities();
    const auto of_commits = std::span(all).subspan(1);
    if (all[0] > 0.9) return {0, all[0]};
    const double most = std::ranges::max(of_commits);
    return {static_cast<std::size_t>(std::ranges::count_if(of_commits, [&](double own) { return 2 * own >= most; })),
            most};
  }

  void ask(std::size_t commit) {
    if (options_.progress) options_.progress(progress());
    const CommitAnswer answer = try_commit_(commits_[commit].id);
    ++tries_;
    if (answer == CommitAnswer::untestable) {
      is_untestable_[commit] = true;
      return;
    }
    seen_.push_back({commit, answer == CommitAnswer::fail});
    belief_->observe(commit, seen_.back().has_failed);
  }

  // Returns the likeliest cause with those that no try could tell from it.
  std::vector<std::size_t> likeliest_causes() const {
    const std::vector<double> all = belief_->probabilities();
    const std::size_t best = std::ranges::max_element(all) - all.begin();
    std::vector<std::size_t> causes;
    for (std::size_t cause = 0; cause < all.size(); ++cause) {
      bool is_alike = all[cause] == all[best];
      for (std::size_t n = 0; n < all.size() && is_alike; ++n)
        is_alike = is_untestable_[n] || ancestry_[n][cause] == ancestry_[n][best];
      if (is_alike) causes.push_back(cause);
    }
    return causes;
  }

  double probability_of(const std::vector<std::size_t>& causes) const {
    return causes.empty() ? 0 : belief_->probabilities()[causes[0]] * static_cast<double>(causes.size());
  }

  std::size_t most_telling() const {
    std::vector<double> worth = belief_->information();
    worth[seen_.back().commit] *= cost_of_a_build;
    // A build that is broken usually stays so for some commits.
    std::vector<double> distance(worth.size(), 1e9);
    for (std::size_t n = 1; n < worth.size(); ++n) distance[n] = is_untestable_[n] ? 0 : distance[n - 1] + 1;
    for (std::size_t n = worth.size() - 1; n > 1; --n) distance[n - 1] = std::min(distance[n - 1], distance[n] + 1);
    for (const Seen& seen : seen_) distance[seen.commit] = 1e9;
    const auto reach = static_cast<double>(2 * std::count(is_untestable_.begin(), is_untestable_.end(), true));
    for (std::size_t n = 0; n < worth.size(); ++n)
      worth[n] = is_untestable_[n] ? -1 : worth[n] * distance[n] / (distance[n] + reach);
    return std::ranges::max_element(worth) - worth.begin();
  }

  std::size_t last_passed_without(std::size_t cause) const {
    std::size_t last = 0;
    for (const Seen& seen : seen_) {
      if (!seen.has_failed && !ancestry_[seen.commit][cause] && !is_untestable_[seen.commit])
        last = std::max(last, seen.commit);
    }
    return last;
  }

  // A branch that left before the good commit may still have a failure that was mended by then. If the commit is the
  // first of such a branch, this tries where it left, and forgets the branch's answers unless that passes.
  bool distrust_side_branch(std::size_t first) {
    std::vector<std::size_t> branch;
    for (std::size_t n = first; n < commits_.size(); ++n) {
      if (ancestry_[n][first] && !follows_good_[n] && !is_untestable_[n]) branch.push_back(n);
    }
    // A steady failure shows in one try, and any other nearly always in these.
    const FailureCount after = finding(Kind::commit, {first}).after;
    const unsigned enough = 7 * after.tries / std::max(after.failures, 1U) - 6;
    const auto fails = [&](const std::string& parent) {
      for (unsigned n = 0; n < enough && !places_.contains(parent); ++n, ++tries_) {
        if (try_commit_(parent) != CommitAnswer::pass) return true;
      }
      return false;
    };
    if (branch.empty() || std::ranges::none_of(commits_[first].parents, fails)) return false;
    for (const std::size_t n : branch) is_untestable_[n] = true;
    std::erase_if(seen_, [&](const Seen& seen) { return is_untestable_[seen.commit]; });
    belief_.emplace(ancestry_);
    for (const Seen& seen : seen_) belief_->observe(seen.commit, seen.has_failed);
    return true;
  }

  BisectFinding finding(Kind kind, const std::vector<std::size_t>& causes) const {
    BisectFinding found{.kind = kind, .confidence = probability_of(causes)};
    const bool has_commit = !causes.empty() && causes[0] != 0;
    for (const std::size_t cause : causes) {
      if (has_commit) found.commits.push_back(commits_[cause].id);
    }
    for (const Seen& seen : seen_) {
      const bool is_after = has_commit ? ancestry_[seen.commit][causes[0]] : seen.commit != 0;
      FailureCount& count = is_after ? found.after : found.before;
      count.failures += seen.has_failed ? 1 : 0;
      ++count.tries;
    }
    return found;
  }

  std::vector<Commit> commits_;
  const std::function<CommitAnswer(const std::string&)>& try_commit_;
  const SearchOptions& options_;
  std::map<std::string, std::size_t> places_;
  Belief::Ancestry ancestry_;
  std::vector<bool> follows_good_;
  std::vector<bool> is_untestable_;
  std::optional<Belief> belief_;
  std::vector<Seen> seen_;
  unsigned tries_ = 0;
};

}  // namespace

BisectFinding find_first_bad(const std::string& good, const std::vector<Commit>& commits,
                             const std::function<CommitAnswer(const std::string&)>& try_commit,
                             const SearchOptions& options) {
  return Search(good, commits, try_commit, options).run();
}

}  // namespace warpcheck
