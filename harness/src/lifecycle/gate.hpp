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
  std::vector<std::string> fail_on;
  std::string baseline;
  std::vector<std::string> gaps;
};

// Throws, before a run starts, the InputError that gate_run() would throw at its end.
void check_gate_options(const std::filesystem::path& database, const RunPart& part, const GateOptions& options);

// Deletes the reports of an earlier run, which could be taken for this one's if it dies.
void clear_reports(const GateOptions& options);

// Judges a stored run and writes the reports that were asked for. `rules` need only give the pool, the share and what
// was accepted.
RunVerdict gate_run(const HistoryDatabase& history, const StoredRun& run, const GateOptions& options,
                    GateRules rules = {});

ExitCode exit_code_of(const RunVerdict& verdict);

}  // namespace warpcheck
