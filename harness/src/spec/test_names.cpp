#include "spec/test_names.hpp"

#include <fmt/format.h>

#include "model/test_id.hpp"
#include "spec/wanted_names.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

std::optional<std::string> test_part_of(const std::string& name, const std::string& instance) {
  const std::vector<TestId> readings = TestId::readings_of(name);
  for (auto reading = readings.rbegin(); reading + 1 != readings.rend(); ++reading) {
    if (glob_match(reading->instance, instance) || glob_match(reading->instance, TestId{instance}.without_parameters()))
      return std::string(reading->test);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::vector<std::string>> tests_chosen_by(const std::vector<std::string>& names,
                                                        const std::string& instance) {
  std::vector<std::string> tests;
  for (const std::string& name : names) {
    if (auto test = glob_match(name, instance) ? std::nullopt : test_part_of(name, instance)) {
      tests.push_back(std::move(*test));
    } else if (name_chooses(name, instance)) {
      return std::vector<std::string>();
    }
  }
  return tests.empty() ? std::nullopt : std::optional(std::move(tests));
}

void choose_tests(const std::vector<std::string>& names, Case& instance) {
  auto tests = tests_chosen_by(names, instance.name);
  if (!tests || tests->empty()) return;
  if (!instance.has_tests())
    throw InputError(
        fmt::format("{} has no test '{}': only a program with `reports` has tests", instance.name, tests->front()));
  instance.program->chosen_tests = std::move(*tests);
}

}  // namespace warpcheck
