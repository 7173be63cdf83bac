#include "model/condition.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace warpcheck {
namespace {

struct KeyTest {
  std::string_view key;
  std::vector<std::string> wanted;
  std::string actual;
  bool met;
};

KeyTest test_versions(std::string_view key, const std::vector<VersionRange>& ranges, const std::string& version) {
  KeyTest test{key, {}, version, false};
  for (const VersionRange& range : ranges) {
    test.wanted.push_back(range.text());
    test.met = test.met || range.covers(version);
  }
  return test;
}

// Returns the condition's keys that the lane does not meet.
std::vector<KeyTest> unmet_keys(const Condition& condition, const Setting& setting) {
  const Result& lane = setting.lane;
  std::vector<KeyTest> tests{
      test_versions("toolkit", condition.toolkit, lane.toolkit_version),
      test_versions("driver", condition.driver, lane.driver),
      test_versions("cc", condition.cc, lane.cc),
      {"arch", condition.arch, lane.arch, !lane.arch.empty() && any_glob_matches(condition.arch, lane.arch)},
      {"device", condition.device, lane.device_name,
       !lane.device.empty() &&
           (any_glob_matches(condition.device, lane.device_name) || any_glob_matches(condition.device, lane.device))},
  };
  for (const std::string& library : condition.library) {
    tests.push_back({"library",
                     {library},
                     lane.toolkit.empty() ? "" : "a toolkit without it",
                     std::ranges::count(setting.libraries, library) > 0});
  }
  std::erase_if(tests, [](const KeyTest& test) { return test.wanted.empty() || test.met; });
  return tests;
}

}  // namespace

std::string unmet_requirement(const Condition& condition, const Setting& setting) {
  if (!condition.params_hold) return "requires other params";
  for (const KeyTest& test : unmet_keys(condition, setting)) {
    if (test.actual.empty()) continue;
    return fmt::format("requires {} {}; this is {}", test.key, join(test.wanted, " or "), test.actual);
  }
  return {};
}

bool holds(const Condition& condition, const Setting& setting) {
  return condition.params_hold && unmet_keys(condition, setting).empty();
}

}  // namespace warpcheck
