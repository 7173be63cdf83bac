#include "report/result_words.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace warpcheck {

std::string verdict_words(const Result& result) {
  if (result.cause == Cause::none) return std::string(name_of(result.status));
  return fmt::format("{}/{}", name_of(result.status), name_of(result.cause));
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
