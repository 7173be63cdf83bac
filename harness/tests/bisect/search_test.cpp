#include "bisect/search.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <random>
#include <set>

namespace warpcheck {
namespace {

using Kind = BisectFinding::Kind;
using enum CommitAnswer;
using testing::ElementsAre;

// Commits are numbers, and 0 is the good one.
std::vector<Commit> line_of(int count) {
  std::vector<Commit> commits;
  for (int n = 1; n <= count; ++n) commits.push_back({std::to_string(n), {std::to_string(n - 1)}});
  return commits;
}

BisectFinding search(const std::vector<Commit>& commits, const std::function<CommitAnswer(int)>& answer,
                     const SearchOptions& options = {}) {
  return find_first_bad("0", commits, [&](const std::string& id) { return answer(std::stoi(id)); }, options);
}

TEST(Search, ASteadyFailureTakesFewBuildsAndStartsAtTheGoodCommit) {
  for (int cause = 1; cause <= 50; ++cause) {
    std::vector<int> tried;
    const BisectFinding found = search(line_of(50), [&](int commit) {
      tried.push_back(commit);
      return commit >= cause ? fail : pass;
    });
    EXPECT_EQ(found.kind, Kind::commit);
    EXPECT_THAT(found.commits, ElementsAre(std::to_string(cause)));
    EXPECT_EQ(tried[0], 0);
    EXPECT_LE(tried.size(), 23);
    EXPECT_EQ(found.before.tries + found.after.failures, tried.size());
    EXPECT_LE(std::set(tried.begin(), tried.end()).size(), 9);
  }
}

TEST(Search, AnUnsteadyFailureIsTracedWhateverItsRatesBeforeAndAfter) {
  std::mt19937 random(1);
  for (const auto& [before, after] :
       {std::pair{0.0, 0.3}, {0.0, 0.7}, {0.1, 1.0}, {0.3, 1.0}, {0.3, 0.3}, {1.0, 1.0}}) {
    for (int round = 0; round < 40; ++round) {
      const int cause = static_cast<int>(random() % 20) + 1;
      const BisectFinding found = search(line_of(20), [&, rates = std::array{before, after}](int commit) {
        return static_cast<double>(random() % 100) < 100 * rates[commit >= cause] ? fail : pass;
      });
      ASSERT_EQ(found.kind, before == after ? Kind::no_commit : Kind::commit) << before << " " << after;
      EXPECT_EQ(found.commits, before == after ? std::vector<std::string>() : std::vector{std::to_string(cause)});
      EXPECT_GE(found.confidence, 0.9999);
    }
  }
}

TEST(Search, WithMergesAndUntestableCommitsItNamesExactlyThoseThatCannotBeToldApart) {
  std::mt19937 random(2);
  for (int round = 0; round < 200; ++round) {
    constexpr int count = 24;
    std::vector<Commit> commits;
    std::vector<std::set<int>> has{{}};
    std::set<int> tips;
    std::set<int> broken;
    for (int n = 1; n <= count; ++n) {
      std::set<int> parents{std::max(0, n - 1 - static_cast<int>(random() % 3))};
      if (n == count || random() % 4 == 0) parents.merge(tips);
      commits.push_back({std::to_string(n)});
      has.push_back({n});
      for (const int parent : parents) {
        commits.back().parents.push_back(std::to_string(parent));
        has[n].insert(has[parent].begin(), has[parent].end());
        tips.erase(parent);
      }
      std::erase_if(tips, [&](int tip) { return has[n].contains(tip); });
      tips.insert(n);
      if (n < count && random() % 4 == 0) broken.insert(n);
    }
    const auto answer = [&](int cause, int commit) {
      return broken.contains(commit) ? untestable : has[commit].contains(cause) ? fail : pass;
    };
    const int cause = static_cast<int>(random() % count) + 1;
    std::vector<std::string> alike;
    for (int other = 1; other <= count; ++other) {
      int commit = 1;
      while (commit <= count && answer(cause, commit) == answer(other, commit)) ++commit;
      if (commit > count) alike.push_back(std::to_string(other));
    }
    const BisectFinding found = search(commits, [&](int commit) { return answer(cause, commit); });
    ASSERT_EQ(found.commits, alike) << round;
    EXPECT_EQ(found.kind, alike.size() == 1 ? Kind::commit : Kind::range);
  }
}

TEST(Search, ALongStretchOfBrokenBuildsIsSteppedOver) {
  int wasted = 0;
  const BisectFinding found = search(line_of(200), [&](int commit) {
    return commit >= 60 && commit < 140 ? (++wasted, untestable) : commit >= 170 ? fail : pass;
  });
  EXPECT_THAT(found.commits, ElementsAre("170"));
  EXPECT_LE(wasted, 8);
}

TEST(Search, ABranchThatLeftWhileTheTestWasBrokenIsNotBlamed) {
  // The branch of 3 to 8 left at -1, before the good commit mended the test. It is merged in 9.
  std::vector<Commit> commits = line_of(12);
  commits[2].parents = {"-1"};
  commits[8].parents = {"2", "8"};
  const auto with_cause = [&](int cause) {
    return search(commits, [&](int n) { return n == -1 || (n >= 3 && n <= 8) || n >= cause ? fail : pass; });
  };
  EXPECT_THAT(with_cause(11).commits, ElementsAre("11"));
  EXPECT_EQ(with_cause(9).kind, Kind::range);
  EXPECT_THAT(search(commits, [](int n) { return n >= 3 ? fail : pass; }).commits, ElementsAre("3"));
}

TEST(Search, AMachineThatGoesWrongOnTheWayConvictsNoOtherCommit) {
  for (int sound_tries = 0; sound_tries < 20; ++sound_tries) {
    int tries = 0;
    const BisectFinding found =
        search(line_of(50), [&](int n) { return ++tries > sound_tries || n >= 40 ? fail : pass; });
    EXPECT_THAT(found.commits, testing::IsSubsetOf({"40"})) << sound_tries;
  }
}

TEST(Search, ItSaysWhyItHasNoAnswer) {
  const BisectFinding passing = search(line_of(9), [](int) { return pass; });
  EXPECT_EQ(passing.kind, Kind::not_reproduced);
  EXPECT_EQ(passing.after.tries, 30);
  EXPECT_EQ(search({}, [](int) { return pass; }).kind, Kind::not_reproduced);
  EXPECT_EQ(search({}, [](int) { return fail; }).kind, Kind::no_commit);
  EXPECT_EQ(search(line_of(9), [](int n) { return n == 0 ? untestable : fail; }).kind, Kind::untestable);
  EXPECT_EQ(search(line_of(9), [](int n) { return n > 4 ? fail : pass; }, {.most_tries = 4}).kind, Kind::undecided);
}

}  // namespace
}  // namespace warpcheck
