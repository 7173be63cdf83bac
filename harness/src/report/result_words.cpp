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
  // pytest prints the test's source first, GoogleTest the place, and ctest knows only that the test has failed.
  static const std::array forms{
      RE2(R"((?m)^E   +(\S.*))", RE2::Latin1), RE2(R"((?m): Failure\n((?: *[^\s\[].*\n?){1,5}))", RE2::Latin1),
      RE2(R"((?i)\A(?:ctest says that the test failed|.*exited with \d+).*\n(?s:.*?)(?m:^ *)([^\n]*(?:assert|fail|error|mismatch|wrong).*))",
          RE2::Latin1)};
  static const RE2 line_end(R"(\s*\n\s*(\S))", RE2::Latin1);
  std::string line(first_line(detail));
  if (std::ranges::any_of(forms, [&](const RE2& form) { return RE2::PartialMatch(detail, form, &line); }))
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
