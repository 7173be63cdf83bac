#include "run/program/test_tools.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "run/sanitizer_job.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace warpcheck {

std::vector<std::string> chosen_among(std::vector<std::string> listed, const Case& instance, std::string_view noun) {
  const std::vector<std::string>& globs = instance.program->chosen_tests;
  for (const std::string& glob : globs) {
    if (std::ranges::any_of(listed, [&](const std::string& name) { return glob_match(glob, name); })) continue;
    throw LateInputError(fmt::format("{} has no {} '{}'{}", instance.name, noun, glob, did_you_mean(glob, listed)));
  }
  std::erase_if(listed, [&](const std::string& name) { return !globs.empty() && !any_glob_matches(globs, name); });
  return listed;
}

Verdict SanitizerWatch::check(const Job& job, const std::vector<std::string>& args, const Verdict& plain,
                              const Exit& exit) {
  if (!sanitizer_ || !is_worth_sanitizing(*job.instance, plain)) return Verdict::pass();
  const SanitizerReport report = sanitize_program(job, args, *sanitizer_, exit);
  Verdict verdict = verdict_of(report, *sanitizer_, *job.instance);
  if (report.kind == SanitizerReport::Kind::idle) {
    idle_ = std::move(verdict);
    return Verdict::pass();
  }
  has_attached_ = true;
  return verdict;
}

void SanitizerWatch::distrust_if_idle(TestAttempts& tests) const {
  if (!idle_ || has_attached_) return;
  for (auto& [name, test] : tests) {
    if (test.passed()) test.verdicts.push_back(*idle_);
  }
}

}  // namespace warpcheck
