#include <fmt/ranges.h>

#include <iostream>
#include <random>

#include "bisect/search.hpp"
#include "bisect/stored_range.hpp"
#include "history/analysis/blame.hpp"
#include "history/made_up.hpp"

namespace warpcheck {
namespace {

constexpr int nights = 30;
constexpr int never = nights + 1;

// A month of one test on a small farm. Each night brings commits, and the driver, the toolkit and a package are
// upgraded at some time. One of these, a card or nothing that is recorded breaks the test.
class PlantedHistory {
 public:
  explicit PlantedHistory(std::mt19937& random) : random_(random) {
    for (int night = 1; night <= nights; ++night) commits_.push_back(commits_.back() + between(1, 5));
    bad_commit = between(commits_[onset_ - 1] + 1, commits_[onset_]);
    for (const Factor factor : {Factor::packages, Factor::driver, Factor::toolkit}) {
      int& night = upgrades_[factor];
      night = factor == cause || happens(0.1) ? onset_ : happens(0.5) ? between(2, nights) : never;
      // No tool could clear an upgrade that comes on the very night of an unrecorded change.
      if (!cause && night == onset_) night = never;
    }
    for (int night = 1; night <= nights; ++night) add_night(night);
  }

  CommitAnswer try_commit(int commit, const std::string& card) const {
    const bool is_hit = cause == Factor::revision ? commit >= bad_commit : cause != Factor::device || card == "GPU-0";
    return is_hit && happens(rate) ? CommitAnswer::fail : CommitAnswer::pass;
  }

 private:
  std::mt19937& random_;
  int between(int least, int most) const { return least + static_cast<int>(random_() % (most - least + 1)); }
  bool happens(double chance) const { return between(0, 999) < 1000 * chance; }

 public:
  const std::optional<Factor> cause = std::to_array<std::optional<Factor>>(
      {Factor::revision, Factor::packages, Factor::driver, Factor::toolkit, Factor::device, {}})[between(0, 5)];
  const double rate = happens(1.0 / 3) ? 0.3 : 1;
  int bad_commit = 0;
  int failures = 0;
  std::string record;

 private:
  void add_night(int night) {
    Result result = sound_result("suite::test", night);
    result.revision = std::to_string(commits_[night]);
    result.code_hash = result.output_hash = "";
    result.time_ms.reset();
    if (night >= upgrades_[Factor::driver]) result.driver = "580.65";
    if (night >= upgrades_[Factor::toolkit]) result.toolkit_version = "12.4.200";
    RunPart part = part_for(result, RunState::complete);
    part.packages["suite"]["12.4"] = {{"blas", night >= upgrades_[Factor::packages] ? "2" : "1"}, {"numpy", "2"}};
    record += record_line(part);
    for (int card = 0; card < (is_queue_ ? 1 : cards_); ++card) {
      result.device = fmt::format("GPU-{}", is_queue_ ? between(0, cards_ - 1) : card);
      const bool is_hit =
          (night >= onset_ || (!cause && rate < 1)) && (cause != Factor::device || result.device == "GPU-0");
      const bool fails = is_hit && happens(rate);
      failures += fails ? 1 : 0;
      record += record_line(fails ? with_status(result, happens(rate) ? Status::fail : Status::flaky) : result);
    }
  }

  const int cards_ = between(cause == Factor::device ? 2 : 1, 4);
  const bool is_queue_ = happens(0.3);  // a scheduler hands out one card a night
  const int onset_ = rate < 1 ? between(8, 15) : between(15, nights);
  std::vector<int> commits_{0};  // the newest of each night
  std::map<Factor, int> upgrades_;
};

// Bisects as the command does, from the range in the history.
BisectFinding bisect_planted(const LaneHistory& history, const PlantedHistory& planted) {
  const StoredRange range = stored_range(history.database(), {}).value();
  const auto from = [&](const Result& good) {
    std::vector<Commit> commits;
    for (int commit = std::stoi(good.revision); commit < std::stoi(range.first_bad.revision); ++commit)
      commits.push_back({std::to_string(commit + 1), {std::to_string(commit)}});
    return find_first_bad(good.revision, commits, [&](const std::string& commit) {
      return planted.try_commit(std::stoi(commit), range.failure.device);
    });
  };
  if (!range.last_good) return {BisectFinding::Kind::no_commit};
  const BisectFinding first = from(*range.last_good);
  return range.may_be_older(first) && range.long_good->run != range.last_good->run ? from(*range.long_good) : first;
}

// An answer counts as wrong if bisect gave it, or blame with no doubt.
enum class Outcome { right, right_among_others, missed, wrong };

Outcome outcome_of(const LaneHistory& history, const PlantedHistory& planted) {
  std::set<std::optional<Factor>> named;
  bool is_in_doubt = false;
  for (const BlameGroup& group : find_blame(history, lane_streaks(history))) {
    is_in_doubt |= !group.rivals.empty();
    std::vector<Separation> explanations = group.rivals;
    explanations.push_back(group.separation);
    for (const Separation& explanation : explanations) {
      if (explanation.factors.empty()) named.insert(std::nullopt);
      named.insert(explanation.factors.begin(), explanation.factors.end());
      if (planted.cause == Factor::device && explanation.involves(Factor::device) &&
          !values_of(explanation.bad, Factor::device).contains("GPU-0"))
        return Outcome::wrong;
    }
  }
  if (named.empty()) return Outcome::missed;
  if (named.erase(Factor::revision) > 0) {
    const BisectFinding finding = bisect_planted(history, planted);
    if (finding.kind == BisectFinding::Kind::commit)
      return planted.cause == Factor::revision && std::stoi(finding.commits[0]) == planted.bad_commit ? Outcome::right
                                                                                                      : Outcome::wrong;
    if (finding.kind != BisectFinding::Kind::no_commit) return Outcome::missed;
    if (named.empty()) named.insert(std::nullopt);
  }
  if (!named.contains(planted.cause)) return is_in_doubt ? Outcome::missed : Outcome::wrong;
  return named.size() == 1 ? Outcome::right : Outcome::right_among_others;
}

using PlantedCauses = MadeUpHistory;

TEST_F(PlantedCauses, BlameAndBisectNameThem) {
  constexpr int histories = 1000;
  std::mt19937 random(1 + GTEST_FLAG_GET(random_seed));
  std::map<Outcome, int> outcomes;
  std::string misses;
  for (int number = 0; number < histories;) {
    const PlantedHistory planted(random);
    // Nobody asks about a test that has not failed, or has flaked only once or twice.
    if (planted.failures < (planted.rate < 1 ? 3 : 1)) continue;
    ++number;
    fs::remove(file);
    import_text(planted.record);
    const HistoryDatabase database = open();
    const Outcome outcome = outcome_of({database, {}}, planted);
    ++outcomes[outcome];
    if (outcome < Outcome::missed) continue;
    misses += fmt::format("{}: {} for {} at a rate of {}\n", number, outcome == Outcome::wrong ? "wrong" : "missed",
                          planted.cause ? name_of(*planted.cause) : "no cause", planted.rate);
  }
  std::cout << fmt::format("right alone, among others, missed, wrong: {}, {}, {}, {}\n", outcomes[Outcome::right],
                           outcomes[Outcome::right_among_others], outcomes[Outcome::missed], outcomes[Outcome::wrong]);
  EXPECT_GE(outcomes[Outcome::right] + outcomes[Outcome::right_among_others], histories * 99 / 100) << misses;
  EXPECT_LE(outcomes[Outcome::wrong], histories * 2 / 1000) << misses;
  // Naming every factor each time would be no answer.
  EXPECT_GE(outcomes[Outcome::right], histories * 2 / 3);
}

}  // namespace
}  // namespace warpcheck
