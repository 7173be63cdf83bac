#include "spec/test_names.hpp"

#include <fmt/format.h>

#include <algorithm>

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

// pytest's own name for a test, a class or a module becomes globs on the names in its JUnit report.
std::vector<std::string> globs_for(const std::string& name, const Case& instance) {
  if (!runs_pytest(instance) || !is_node_id(name)) return {name};
  const std::size_t module_end = std::min(name.find(".py::"), name.size() - 3);
  const std::size_t parameters = std::min(name.find('[', module_end), name.size());
  const std::string dotted =
      replace_all(std::filesystem::path(name.substr(0, module_end)).lexically_normal(), "/", ".") +
      replace_all(name.substr(module_end + 3, parameters - module_end - 3), "::", ".");
  if (parameters < name.size()) return {dotted + name.substr(parameters)};
  return {dotted, dotted + ".*", dotted + "[*"};
}

void choose(const std::string& name, const std::vector<std::string>& globs, Program& program) {
  for (const std::string& glob : globs) {
    program.chosen_tests.push_back(glob);
    program.globs_by_name.emplace(name, glob);
  }
}

}  // namespace

bool runs_pytest(const Case& instance) {
  return instance.program->command && instance.program->command->mentions("pytest");
}

bool is_node_id(std::string_view name) { return name.ends_with(".py") || contains(name, ".py::"); }

void choose_own_test(const std::string& name, Case& instance) {
  choose(name, globs_for(name, instance), *instance.program);
  if (!contains(name, ".")) choose(name, {"*." + name, "*." + name + "[*"}, *instance.program);
}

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
  for (const std::string& test : *tests) choose(test, globs_for(test, instance), *instance.program);
}

}  // namespace warpcheck
