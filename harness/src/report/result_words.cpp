#include "report/result_words.hpp"

#include <fmt/format.h>

#include <vector>

#include "support/text.hpp"

namespace warpcheck {

std::string verdict_words(const Result& result) {
  if (result.cause == Cause::none) return std::string(name_of(result.status));
  return fmt::format("{}/{}", name_of(result.status), name_of(result.cause));
}

std::string command_to_rerun(const Result& result) {
  std::vector<std::string> words{"warpcheck", result.device.empty() ? "build" : "run", result.case_name};
  const auto add = [&](const char* flag, const std::string& value) {
    if (!value.empty()) words.insert(words.end(), {flag, value});
  };
  add("--toolkit", result.toolkit);
  add("--arch", result.arch);
  if (!result.device.empty()) {
    add("--device", result.device == cpu_device || result.device_name.empty() ? result.device : result.device_name);
  }
  return shell_command(words);
}

}  // namespace warpcheck
