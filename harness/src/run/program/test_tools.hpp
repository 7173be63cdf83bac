#pragma once

#include <optional>
#include <string>
#include <vector>

#include "run/job.hpp"
#include "run/program/program_reports.hpp"

namespace warpcheck {

// What the runners of a program's tests and of a CMake project's tests share.

// Returns the listed tests that the command line chose. Throws a LateInputError for a name that chooses none.
std::vector<std::string> chosen_among(std::vector<std::string> listed, const Case& instance, std::string_view noun);

// Runs processes under the sanitizer. Some tests need no GPU, but if none seems to, it may have failed to attach.
class SanitizerWatch {
 public:
  explicit SanitizerWatch(const std::optional<Sanitizer>& sanitizer) : sanitizer_(sanitizer) {}

  // Returns a pass if there is no sanitizer, or if `plain`, the verdict without it, leaves nothing to learn.
  Verdict check(const Job& job, const std::vector<std::string>& args, const Verdict& plain, const Exit& exit);
  // Takes the passes away if the sanitizer has never seen a CUDA call.
  void distrust_if_idle(TestAttempts& tests) const;

 private:
  const std::optional<Sanitizer>& sanitizer_;
  std::optional<Verdict> idle_;
  bool has_attached_ = false;
};

}  // namespace warpcheck
