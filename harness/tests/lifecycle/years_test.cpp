// A random year of a farm is judged night by night, beside a plain model of the rule. --gtest_random_seed gives others.
#include <random>

#include "history/analysis/run_verdict.hpp"
#include "history/made_up.hpp"
#include "lifecycle/accepting.hpp"
#include "model/lane_verdict.hpp"

namespace warpcheck {
namespace {

using Lane = std::pair<std::string, std::string>;  // the case and the model
using Trouble = std::set<std::string>;

struct Night {
  enum class Kind { whole, narrowed, killed } kind = Kind::whole;
  std::string name;
  std::map<std::string, std::vector<std::string>> cards;  // by model
  std::map<Lane, std::string> outcomes;                   // the message of a failure, "skip" or "pass"
  std::map<Lane, double> times;
};

// It keeps the standard as state, which the product never does.
class PlainRule {
 public:
  Trouble judge(const Night& night) {
    Trouble trouble;
    for (const auto& [lane, outcome] : night.outcomes) judge_lane(night, lane, outcome, trouble);
    for (const Lane& lane : owed_) {
      if (is_lost(night, lane)) trouble.insert(words("coverage", lane));
    }
    for (const auto& [model, cards] : night.cards) {
      gpus_[model] = std::max(gpus_[model], cards.size());
      if (cards.size() < gpus_[model] && night.kind != Night::Kind::killed)
        trouble.insert(words("coverage", {"*", model}));
    }
    return trouble;
  }

  void accept(const Night& night, const Trouble& trouble) {
    for (const auto& [lane, outcome] : night.outcomes) {
      if (trouble.contains(words("new", lane)) || trouble.contains(words("standing", lane)))
        known_[lane].insert(outcome);
      if (outcome != "pass" && outcome != "skip" && !trouble.contains(words("known", lane))) has_passed_.erase(lane);
      if (trouble.contains(words("slower", lane))) times_[lane] = {night.times.at(lane)};
    }
    std::erase_if(owed_, [&](const Lane& lane) { return is_lost(night, lane); });
    for (const auto& [model, cards] : night.cards) gpus_[model] = cards.size();
  }

  static std::string words(std::string_view kind, const Lane& lane) {
    return fmt::format("{} {} {}", kind, lane.first, lane.second);
  }

 private:
  void judge_lane(const Night& night, const Lane& lane, const std::string& outcome, Trouble& trouble) {
    if (outcome == "skip") return;
    owed_.insert(lane);
    const bool is_known = known_[lane].contains(outcome);
    if (outcome == "pass") {
      if (!known_[lane].empty()) has_passed_.insert(lane);
      if (is_slower(times_[lane], night.times.at(lane))) trouble.insert(words("slower", lane));
      times_[lane].push_back(night.times.at(lane));
    } else if (!is_known) {
      trouble.insert(words(is_red_[lane] ? "standing" : "new", lane));
    } else {
      trouble.insert(words(has_passed_.contains(lane) ? "relapse" : "known", lane));
    }
    is_red_[lane] = outcome != "pass" && !is_known;
  }

  bool is_lost(const Night& night, const Lane& lane) const {
    return night.outcomes.contains(lane)         ? night.outcomes.at(lane) == "skip"
           : night.kind == Night::Kind::narrowed ? night.outcomes.begin()->first.first == lane.first
                                                 : night.kind == Night::Kind::whole;
  }

  static bool is_slower(const std::vector<double>& times, double now) {
    for (auto first = times.begin(); times.end() - first >= 5; ++first) {
      if (std::count_if(first, first + 5, [&](double time) { return time < now; }) >= 4) return true;
    }
    return !times.empty() && times[0] < now;
  }

  std::set<Lane> owed_;
  std::map<std::string, std::size_t> gpus_;
  std::map<Lane, std::vector<double>> times_;
  std::map<Lane, std::set<std::string>> known_;
  std::set<Lane> has_passed_;
  std::map<Lane, bool> is_red_;
};

class RandomFarm {
 public:
  explicit RandomFarm(unsigned seed) : random_(seed) {}

  bool one_in(unsigned count) { return random_() % count == 0; }

  Night next(int number) {
    // Otherwise this is a retry.
    if (!one_in(6)) change(number);
    Night night{one_in(8)    ? Night::Kind::narrowed
                : one_in(10) ? Night::Kind::killed
                             : Night::Kind::whole,
                fmt::format("night-{:02}", number)};
    for (unsigned n = 0; n < fixed_cards_; ++n) night.cards["A100"].push_back(fmt::format("GPU-fixed-{}", n));
    for (unsigned n = 0; n < rented_cards_; ++n) night.cards["H100"].push_back(fmt::format("GPU-{}-{}", number, n));
    for (auto& [name, test] : tests_) {
      if (test.outcome == "gone" || (night.kind != Night::Kind::whole && !one_in(3) && name != "steady")) continue;
      for (const auto& [model, cards] : night.cards) {
        night.outcomes[{name, model}] = test.outcome;
        night.times[{name, model}] = test.time;
      }
      test.steady_nights += test.outcome == "pass" && fixed_cards_ > 0 ? 1 : 0;
      if (night.kind == Night::Kind::narrowed) break;
    }
    return night;
  }

 private:
  struct Test {
    std::string outcome = "pass";
    double time = 1;
    int steady_nights = 0;
    int since = 0;
  };

  void change(int number) {
    for (auto& [name, test] : tests_) {
      // What breaks three times in a month is taken for a flake.
      if (name != "steady" && one_in(12) && number > test.since + 8) {
        test.outcome =
            test.outcome != "pass" && !one_in(4) ? "pass" : std::array{"wrong", "worse", "skip", "gone"}[random_() % 4];
        test.since = number;
      }
      if (test.steady_nights > 10 && one_in(20))
        test = {test.outcome, test.time * (one_in(2) ? 2 : 0.5), 0, test.since};
    }
    if (one_in(25)) fixed_cards_ = static_cast<unsigned>(random_() % 3);
    if (one_in(25)) rented_cards_ = one_in(2) ? 1 : 2;
  }

  std::mt19937 random_;
  std::map<std::string, Test> tests_{{"a", {}}, {"b", {}}, {"c", {}}, {"steady", {}}};
  unsigned fixed_cards_ = 2;
  unsigned rented_cards_ = 2;
};

class Years : public MadeUpHistory {
 protected:
  void record(const Night& night, int number, Recorder& recorder) const {
    RunPart part = part_for(sound_result("a", number),
                            night.kind == Night::Kind::killed ? RunState::interrupted : RunState::complete);
    part.devices.clear();
    for (const auto& [model, cards] : night.cards) {
      for (const std::string& card : cards) part.devices.push_back({.id = card, .name = model});
    }
    if (night.kind == Night::Kind::narrowed) part.scope = {.cases = {night.outcomes.begin()->first.first}};
    std::vector<Result> results;
    for (const auto& [lane, outcome] : night.outcomes) {
      for (const std::string& card : night.cards.at(lane.second)) {
        Result& result = results.emplace_back(sound_result(lane.first, number));
        result.device = card;
        result.device_name = lane.second;
        result.time_ms = night.times.at(lane);
        give_verdict(outcome, result);
      }
    }
    recorder.write(part);
    recorder.write(results);
  }

  void give_verdict(const std::string& outcome, Result& result) const {
    std::vector<KnownFailure> known;
    for (const Acceptance& entry : accepted->named(result.case_name)) {
      if (entry.kind == Acceptance::Kind::failure && entry.covers(result))
        known.push_back({.cause = entry.cause, .message = entry.message});
    }
    const VerdictList seen{outcome == "pass"   ? Verdict::pass()
                           : outcome == "skip" ? Verdict::skipped(Cause::requirement, "")
                                               : Verdict::failed(Cause::mismatch, outcome)};
    const Verdict verdict = fold_verdicts({&seen, 1}, known);
    result = with_status(result, verdict.status, verdict.cause);
    result.detail = verdict.detail;
  }

  Trouble judge(const HistoryDatabase& database, const Night& night) const {
    const RunVerdict verdict = judge_run(database, find_run(database, night.name),
                                         {.fail_on = FailOn::of({"coverage", "slower"}), .accepted = accepted});
    Trouble trouble;
    const auto add = [&](std::string_view kind, const Result& result) {
      trouble.insert(PlainRule::words(kind, {result.case_name, result.device_name}));
    };
    for (const Result& failure : verdict.new_failures) add("new", failure);
    for (const Result& failure : verdict.old_failures) add("standing", failure);
    for (const LaneChange& change : verdict.setbacks)
      add(name_of(change.setback),
          change.before.value_or(Result{.case_name = "*", .device_name = change.lane.slot.device}));
    EXPECT_EQ(verdict.has_failed(), !trouble.empty());
    return trouble;
  }

  std::shared_ptr<Acceptances> accepted = std::make_shared<Acceptances>();
};

TEST_F(Years, EveryNightIsJudgedAsThePlainRuleHasIt) {
  std::map<std::string, int> kinds;
  const unsigned seed = GTEST_FLAG_GET(random_seed);
  Recorder recorder(file);
  RandomFarm farm(seed);
  PlainRule rule;
  for (int number = 1; number <= 365; ++number) {
    const Night night = farm.next(number);
    record(night, number, recorder);
    const HistoryDatabase database = open();
    const Trouble all = rule.judge(night);
    Trouble expected = all;
    std::erase_if(expected, [](const std::string& words) { return words.starts_with("known"); });
    ASSERT_EQ(judge(database, night), expected) << "seed " << seed << ", " << night.name;
    ++kinds[expected.empty() ? "green" : "red"];
    for (const std::string& words : all) ++kinds[words.substr(0, words.find(' '))];
    if (night.kind == Night::Kind::killed || !farm.one_in(7)) continue;

    rule.accept(night, all);
    const LaneHistory history(database, {});
    const Acceptances before = *accepted;
    Accepting accepting(history, *accepted, before);
    accepting.accept_failures("why");
    accepting.accept_shortfalls("why", {Setback::coverage, Setback::slower});
  }
  for (const char* kind : {"green", "red", "new", "standing", "known", "relapse", "coverage", "slower"})
    EXPECT_GT(kinds[kind], 0) << kind;
}

}  // namespace
}  // namespace warpcheck
