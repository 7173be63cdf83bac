#pragma once

#include <filesystem>
#include <string>

#include "history/analysis/run_verdict.hpp"
#include "model/exit_code.hpp"

namespace warpcheck {

// The flags that `run` and `gate` share.
struct GateOptions {
  std::filesystem::path junit;
  std::filesystem::path markdown;
  std::string fail_on;
  std::string baseline;
};

// Checks the options before the run starts, throwing the InputError that gate_run would throw at its end. Also deletes
// old report files, so that they cannot be mistaken for this run's if it dies.
void prepare_gate(const std::filesystem::path& database, const RunPart& part, const GateOptions& options);

// Judges a stored run and writes the reports that were asked for. It prints nothing: see report/gate_summary.hpp.
RunVerdict gate_run(const std::filesystem::path& database, std::string_view run, const GateOptions& options,
                    const std::map<std::string, int>& further_pool = {});

ExitCode exit_code_of(const RunVerdict& verdict);

}  // namespace warpcheck
