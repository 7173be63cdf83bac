#include "spec/test_names.hpp"

#include "spec/project.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

// A parameter's value or a test's name may hold the separator too, so each is tried.
std::optional<std::string> test_part_of(const std::string& name, const std::string& instance) {
  for (auto at = name.find(test_separator); at != std::string::npos; at = name.find(test_separator, at + 1)) {
    const std::string_view head = std::string_view(name).substr(0, at);
    if (glob_match(head, instance) || glob_match(head, instance.substr(0, instance.find('['))))
      return name.substr(at + test_separator.size());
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
  if (!instance.program) return;
  if (auto tests = tests_chosen_by(names, instance.name)) instance.program->chosen_tests = std::move(*tests);
}

}  // namespace warpcheck
