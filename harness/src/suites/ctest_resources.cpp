#include "suites/ctest_resources.hpp"

#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include "history/record/utf8.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

// A lock on the GPU is no reason for one GPU to wait for another.
std::string lock_on_the_host(const CmakeTest& test) {
  static const RE2 of_the_gpu("(?i)gpu|cuda|device", RE2::Latin1);
  for (const std::string& lock : test.values("RESOURCE_LOCK")) {
    if (!RE2::PartialMatch(lock, of_the_gpu)) return lock;
  }
  return {};
}

}  // namespace

std::vector<TestGroup> groups_of(const std::vector<CmakeTest>& tests) {
  std::map<std::string, const CmakeTest*> by_name;
  std::map<std::string, std::string> leaders;
  const auto leader_of = [&](std::string name) {
    while (leaders.contains(name)) name = leaders.at(name);
    return name;
  };
  for (const CmakeTest& test : tests) by_name[test.name] = &test;
  std::map<std::string, std::string> locks;
  for (const CmakeTest& test : tests) {
    locks[test.name] = lock_on_the_host(test);
    for (const std::string& earlier : test.values("DEPENDS")) {
      if (!by_name.contains(earlier)) continue;
      if (locks[test.name].empty()) locks[test.name] = lock_on_the_host(*by_name.at(earlier));
      // ctest adds a fixture to whichever tests need it.
      if (!by_name.at(earlier)->values("FIXTURES_SETUP").empty() || !test.values("FIXTURES_CLEANUP").empty()) continue;
      const auto [first, second] = std::minmax({leader_of(test.name), leader_of(earlier)});
      if (first != second) leaders[second] = first;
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

std::string resource_spec_for(const std::vector<CmakeTest>& tests, std::size_t gpus) {
  std::int64_t most = 0;
  for (const CmakeTest& test : tests) {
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
  if (most == 0) return {};
  // rapids-cmake counts in hundredths of a GPU, and a project that only ever asks for 1 counts in whole ones.
  auto list = nlohmann::json::array();
  for (std::size_t n = 0; n < gpus; ++n)
    list.push_back({{"id", std::to_string(n)}, {"slots", most == 1 ? 1 : std::max<std::int64_t>(most, 100)}});
  return nlohmann::json{{"version", {{"major", 1}, {"minor", 0}}}, {"local", nlohmann::json::array({{{"gpus", list}}})}}
      .dump();
}

}  // namespace warpcheck
