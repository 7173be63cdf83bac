#pragma once

#include <fmt/format.h>

#include "kit/sandbox.hpp"
#include "suites/suite.hpp"

namespace warpcheck::kit {

// A lane whose program is a command in a folder of its own. It needs no compiler, no driver and no worker.
class LaneTest : public testing::Test {
 protected:
  static std::string words_of(const Attempt& attempt) {
    const Verdict verdict = attempt.verdict();
    return fmt::format("{}{}{}", name_of(verdict.status), verdict.cause == Cause::none ? "" : "/",
                       name_of(verdict.cause));
  }

  // Returns the final verdict on each test, and keeps the attempts.
  Verdicts attempt(std::unique_ptr<Framework> framework, const TestChoice& choice = {}) {
    Verdicts verdicts;
    program().globs_by_name.clear();
    for (const std::string& glob : choice.globs) program().globs_by_name.emplace(glob, glob);
    Suite(lane_, std::move(framework), nullptr)
        .attempt(choice, {}, [&](const std::string& test, const Attempt& attempt, bool is_final) {
          if (!is_final) return;
          verdicts[test] = words_of(attempt);
          attempts_[test] = attempt;
        });
    return verdicts;
  }

  Verdicts attempt_command(const std::string& command, const TestChoice& choice = {}) {
    program().command = {command};
    return attempt(framework_for(lane_), choice);
  }

  Program& program() { return *instance_.program; }

  TempFolder folder_;
  Case instance_{.name = "t",
                 .program = Program{.command = WrittenCommand{"true"},
                                    .folder = folder_.path(),
                                    .counts_every_call = false,
                                    .reports = Program::Reports::junit}};
  DeviceInfo gpu_{.id = "GPU-01-ab", .driver = "580.65", .cuda_version = 13000};
  Product product_;
  std::vector<Arch> archs_;
  std::optional<ExternalBuild> build_;
  ProgramLane lane_{instance_, gpu_, nullptr, product_, archs_, build_, "/absent", [](bool) { return false; }};
  std::map<std::string, Attempt> attempts_;
};

inline DriverLog log_of_call(int error, std::string_view function) {
  DriverLog log;
  log.read_line(fmt::format("[CUDA][E] Returning {} (CUDA_ERROR_X) from {}", error, function));
  return log;
}

}  // namespace warpcheck::kit
