#include "report/result_words.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "support/text.hpp"

namespace warpcheck {

std::string verdict_words(const Result& result) {
  if (result.cause == Cause::none) return std::string(name_of(result.status));
  return fmt::format("{}/{}", name_of(result.status), name_of(result.cause));
}

std::string headline_of(std::string_view detail) {
  // pytest starts with the test's source. ctest knows only that the test has failed, so its output has to tell.
  static const RE2 of_pytest(R"((?m)((?:^E   .*:\s*\n)*^E   +\S.*))", RE2::Latin1);
  static const RE2 of_gtest(R"(: Failure\n((?: *[^\s\[].*\n?){1,5}))", RE2::Latin1);
  static const RE2 of_any_program(R"((?im)^ *([^\s\[][^\n=]*(?:assert|fail|error:).*|(?:assert|fail|error:).*))",
                                  RE2::Latin1);
  static const RE2 line_end(R"(\s*\n(?:E?\s+)*(\S))", RE2::Latin1);
  std::string line(first_line(detail));
  const std::string_view rest = detail.substr(line.size());
  const bool is_vague = line == "ctest says that the test failed";
  if (!RE2::PartialMatch(detail, of_pytest, &line) && is_vague && !RE2::PartialMatch(rest, of_gtest, &line))
    RE2::PartialMatch(rest, of_any_program, &line);
  if (line.starts_with("E   ")) line.erase(0, 1);
  RE2::GlobalReplace(&line, line_end, R"( / \1)");
  return shorten(trim(line), 300);
}

std::string command_to_rerun(const Result& result, const Rerun& rerun) {
  // A lane of a bundle is repeated with `run`, because `build --bundle` would overwrite the bundle.
  const bool builds = result.device.empty() && std::ranges::count(rerun.flags, "--bundle") == 0;
  std::vector<std::string> words{"warpcheck", builds ? "build" : "run"};
  std::string instance(result.id().instance);
  if (rerun.paths.contains(instance)) instance = rerun.paths.at(instance);
  // It would be taken for a flag, whereas a glob is not.
  if (instance.starts_with('-')) instance[0] = '?';
  for (const std::string& test : rerun.earlier_tests) words.push_back(TestId{instance, test}.text());
  words.push_back(TestId{instance, result.test}.text());
  const auto add = [&](const char* flag, const std::string& value) {
    if (!value.empty()) words.insert(words.end(), {flag, value});
  };
  add("--toolkit", result.toolkit);
  add("--arch", result.arch);
  if (!result.device.empty()) {
    add("--device", result.device == cpu_device || result.device_name.empty() ? result.device : result.device_name);
  }

  add("--driver", result.driver_name);
  words.insert(words.end(), rerun.flags.begin(), rerun.flags.end());
  return shell_command(words);
}

}  // namespace warpcheck
