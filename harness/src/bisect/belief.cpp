#include "bisect/belief.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace warpcheck {
namespace {

constexpr double prior_of_no_commit = 0.3;
constexpr double prior_of_always_failing = 0.6;
constexpr double prior_of_failing_before = 0.1;

struct Rates {
  double before;
  double after;
  double prior;
};

// A commit counts as a cause if it at least triples the rate. To tell a smaller rise from none takes hundreds of tries.
std::vector<Rates> make_rates() {
  constexpr std::array unsteady{0.03, 0.1, 0.2, 0.3, 0.5, 0.8};
  std::vector<Rates> all;
  const auto add = [&](double after, double prior) {
    const auto lower = std::ranges::upper_bound(unsteady, after / 2.9) - unsteady.begin();
    all.push_back({0, after, lower == 0 ? prior : prior * (1 - prior_of_failing_before)});
    for (int n = 0; n < lower; ++n)
      all.push_back({unsteady[n], after, prior * prior_of_failing_before / static_cast<double>(lower)});
  };
  add(1, prior_of_always_failing);
  for (const double after : unsteady) add(after, (1 - prior_of_always_failing) / unsteady.size());
  return all;
}

const std::vector<Rates>& all_rates() {
  static const std::vector<Rates> rates = make_rates();
  return rates;
}

}  // namespace

Belief::Belief(const Ancestry& ancestry) : ancestry_(ancestry), weights_(ancestry.size()) {
  const auto commits = static_cast<double>(ancestry.size() - 1);
  for (std::size_t cause = 0; cause < weights_.size(); ++cause) {
    const double prior = commits == 0 ? 1 : cause == 0 ? prior_of_no_commit : (1 - prior_of_no_commit) / commits;
    for (const Rates& rates : all_rates()) weights_[cause].push_back(prior * rates.prior);
  }
}

void Belief::observe(std::size_t commit, bool has_failed) {
  double total = 0;
  for (std::size_t cause = 0; cause < weights_.size(); ++cause) {
    const auto rate = ancestry_[commit][cause] ? &Rates::after : &Rates::before;
    for (auto rates = all_rates().begin(); double& weight : weights_[cause]) {
      const double failing = *rates++.*rate;
      total += weight *= has_failed ? failing : 1 - failing;
    }
  }
  for (std::vector<double>& weights : weights_) {
    for (double& weight : weights) weight /= total;
  }
}

std::vector<double> Belief::probabilities() const {
  std::vector<double> sums;
  for (const std::vector<double>& weights : weights_) sums.push_back(std::reduce(weights.begin(), weights.end()));
  return sums;
}

// The doubt is measured as the sum of the roots of the causes' probabilities. Entropy would, near the end, prefer tries
// whose rare answer surprises to those whose usual answer settles the matter.
std::vector<double> Belief::information() const {
  struct Answer {
    double chance = 0;
    double doubt = 0;
  };
  std::vector<std::array<Answer, 2>> answers(weights_.size());  // a pass and a failure of each commit
  double doubt = 0;
  for (std::size_t cause = 0; cause < weights_.size(); ++cause) {
    std::array<std::array<Answer, 2>, 2> parts{};  // for a commit that lacks the cause, and for one that has it
    for (auto weight = weights_[cause].begin(); const Rates& rates : all_rates()) {
      for (const bool has_it : {false, true}) {
        const double rate = has_it ? rates.after : rates.before;
        parts[has_it][0].chance += *weight * (1 - rate);
        parts[has_it][1].chance += *weight * rate;
      }
      ++weight;
    }
    doubt += std::sqrt(parts[0][0].chance + parts[0][1].chance);
    for (auto& side : parts) {
      for (Answer& part : side) part.doubt = std::sqrt(part.chance);
    }
    for (std::size_t commit = 0; commit < weights_.size(); ++commit) {
      for (auto part = parts[ancestry_[commit][cause]].begin(); Answer & answer : answers[commit]) {
        answer.chance += part->chance;
        answer.doubt += part++->doubt;
      }
    }
  }
  std::vector<double> gains;
  for (const auto& [pass, failure] : answers)
    gains.push_back(doubt - std::sqrt(pass.chance) * pass.doubt - std::sqrt(failure.chance) * failure.doubt);
  return gains;
}

}  // namespace warpcheck
