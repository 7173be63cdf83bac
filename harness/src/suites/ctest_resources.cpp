#include "suites/ctest_resources.hpp"

#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include <limits>

#include "support/text.hpp"
#include "support/utf8.hpp"

namespace warpcheck {
namespace {

// A lock on the GPU is no reason for one GPU to wait for another.
std::string lock_on_the_host(const CmakeTest& test) {
  static const RE2 of_the_gpu("(?i)gpu|cuda|device", RE2::Latin1);
  for (const std::string& lock : test.values("RESOURCE_LOCK")) {
    if (!RE2::PartialMatch(lock, of_the_gpu)) return "the RESOURCE_LOCK " + lock;
  }
  return test.is("RUN_SERIAL") ? "RUN_SERIAL" : "";
}

// ctest lists these among DEPENDS too, but adds a fixture to whichever tests need it.
bool follows_by_a_fixture(const CmakeTest& later, const CmakeTest& earlier) {
  const auto share = [&](const char* of_later, const char* of_earlier) {
    const std::vector<std::string>& names = later.values(of_later);
    return std::ranges::find_first_of(names, earlier.values(of_earlier)) != names.end();
  };
  return share("FIXTURES_REQUIRED", "FIXTURES_SETUP") || share("FIXTURES_CLEANUP", "FIXTURES_REQUIRED");
}

}  // namespace

std::vector<TestGroup> groups_of(const std::vector<CmakeTest>& tests) {
  std::map<std::string, std::string> leaders;
  const auto leader_of = [&](std::string name) {
    while (leaders.contains(name)) name = leaders.at(name);
    return name;
  };
  const auto join_groups = [&](const std::string& a, const std::string& b) {
    const auto [first, second] = std::minmax({leader_of(a), leader_of(b)});
    if (first != second) leaders[second] = first;
  };
  std::map<std::string, const CmakeTest*> by_name;
  std::map<std::string, std::string> first_users;  // of each fixture
  for (const CmakeTest& test : tests) {
    by_name[test.name] = &test;
    for (const std::string& fixture : test.values("FIXTURES_REQUIRED")) first_users.try_emplace(fixture, test.name);
  }
  std::map<std::string, std::string> locks;
  for (const CmakeTest& test : tests) {
    locks[test.name] = lock_on_the_host(test);
    // Neither half of a fixture makes sense by itself.
    for (const char* half : {"FIXTURES_SETUP", "FIXTURES_CLEANUP"}) {
      for (const std::string& fixture : test.values(half))
        join_groups(test.name, first_users.try_emplace(fixture, test.name).first->second);
    }
    for (const std::string& earlier : test.values("DEPENDS")) {
      if (!by_name.contains(earlier)) continue;
      if (locks[test.name].empty()) locks[test.name] = lock_on_the_host(*by_name.at(earlier));
      if (!follows_by_a_fixture(test, *by_name.at(earlier))) join_groups(test.name, earlier);
    }
  }
  std::map<std::string, TestGroup> by_leader;
  for (const auto& [name, lock] : locks) {
    TestGroup& group = by_leader[leader_of(name)];
    group.tests.push_back(valid_utf8(first_line(name)));
    if (!lock.empty()) group.lock = lock;
  }
  std::vector<TestGroup> groups;
  for (auto& [leader, group] : by_leader) groups.push_back(std::move(group));
  return groups;
}

unsigned processes_that_keep_the_driver_busy(const CasePast& past) {
  // Tests that queue for the driver seem the longer for it, so a guess that is too wide would confirm itself.
  constexpr double fewest = 4;
  double all_seconds = 0;
  double gpu_seconds = 0;
  double gpu_tests = 0;
  for (const auto& [name, test] : past.tests) {
    all_seconds += test.seconds;
    if (test.gpu_share == 0 || test.seconds < seconds_a_context / 2) continue;
    gpu_seconds += test.seconds;
    ++gpu_tests;
  }
  if (all_seconds == 0) return static_cast<unsigned>(fewest);
  if (gpu_seconds < all_seconds / 2) return std::numeric_limits<unsigned>::max();
  return static_cast<unsigned>(std::clamp(std::floor(all_seconds / gpu_tests / seconds_a_context), fewest, 1e6));
}

std::string resource_spec_for(const std::vector<CmakeTest>& tests, std::size_t gpus, bool has_own_spec) {
  std::int64_t most = 0;
  bool is_of_rapids = false;
  for (const CmakeTest& test : tests) {
    is_of_rapids |= std::ranges::any_of(test.command, is_script_of_rapids);
    // That test writes the file, and sees only the lane's GPUs.
    if (test.properties.contains("GENERATED_RESOURCE_SPEC_FILE")) return {};
    for (const std::string& text : test.values("RESOURCE_GROUPS")) {
      const auto group = nlohmann::json::parse(text);
      for (const nlohmann::json& need : group.at("requirements")) {
        if (need.at(".type") != "gpus") return {};
        most = std::max(most, need.at("slots").get<std::int64_t>());
      }
    }
  }
  // The file of rapids-cmake lists only the GPU that the build saw. Another project may count in other units.
  if (most == 0 || (!is_of_rapids && (has_own_spec || most == 1))) return {};
  auto list = nlohmann::json::array();
  for (std::size_t n = 0; n < gpus; ++n)
    list.push_back({{"id", std::to_string(n)}, {"slots", std::max<std::int64_t>(most, 100)}});
  return nlohmann::json{{"version", {{"major", 1}, {"minor", 0}}}, {"local", nlohmann::json::array({{{"gpus", list}}})}}
      .dump();
}

}  // namespace warpcheck
