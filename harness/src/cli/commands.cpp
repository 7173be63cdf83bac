#include "cli/commands.hpp"

#include <vector>

namespace warpcheck {

std::span<const CommandGroup> all_commands() {
  static const std::vector<CommandGroup> groups{
      {"Writing cases",
       {
           {"init", "Write a first config and case, or draft cases from a .cu file", "warpcheck init src/scale.cu",
            define_init},
           {"check", "Validate the config and the cases", "warpcheck check cases/math", define_check},
           {"list", "Print the name of each instance", "warpcheck list --tag smoke", define_list},
       }},
      {"Running them",
       {
           {"run", "Build cases, execute them, compare and record", "warpcheck run math --toolkit 12.6 --arch sm_90",
            define_run},
           {"build", "Build and check cases with no GPU, or write a bundle",
            "warpcheck build --arch sm_80 --arch sm_90 --bundle tonight", define_build},
           {"doctor", "Show the toolkits, the driver and the GPUs, and which can run which", "warpcheck doctor",
            define_doctor},
           {"worker", "", "", define_worker},
           {"evaluate", "", "", define_evaluate},
           {"values", "", "", define_values},
       }},
      {"Judging a run",
       {
           {"gate", "Judge a stored run, and write its JUnit", "warpcheck gate latest --fail-on new --junit junit.xml",
            define_gate},
           {"diff", "Compare two runs, toolkits, drivers or GPU models", "warpcheck diff toolkit=12.9 toolkit=13.5",
            define_diff},
           {"accept", "Accept a run's failures, lost coverage and slowdowns",
            "warpcheck accept latest math --why 'reported to NVIDIA'", define_accept},
       }},
      {"Asking the history",
       {
           {"runs", "List the runs", "warpcheck runs --label nightly --last 7", define_runs},
           {"history", "Show a case over time", "warpcheck history 'math/*' --toolkit 13.0", define_history},
           {"show", "Show a case's latest results in full", "warpcheck show constant-memory/double-add", define_show},
           {"regressions", "List what broke and is not fixed", "warpcheck regressions --label nightly",
            define_regressions},
           {"blame", "Name the commit, package, toolkit, driver or card that failures follow",
            "warpcheck blame toolkit-bugs", define_blame},
           {"drift", "List outputs that changed while still passing", "warpcheck drift math", define_drift},
           {"flaky", "Give the rates of unsteady cases and GPUs", "warpcheck flaky --last 30", define_flaky},
           {"report", "Write the history as static HTML", "warpcheck report -o public --label nightly", define_report},
           {"sql", "Query the history with read-only SQL",
            "warpcheck sql \"SELECT status, count(*) FROM results GROUP BY 1\"", define_sql},
       }},
      {"Keeping the history",
       {
           {"export", "Write results as JSON Lines", "warpcheck export --run latest -o last-night.jsonl",
            define_export},
           {"import", "Read records or exports into the history", "warpcheck import records/*.jsonl", define_import},
           {"prune", "Drop old runs and cache entries", "warpcheck prune --keep-days 90", define_prune},
       }},
      {"Finding the cause",
       {
           {"bisect", "Find the commit that broke a test", "warpcheck bisect ctest::Solver.Large", define_bisect},
           {"triage", "Run experiments that name what is to blame for a failure",
            "warpcheck triage toolkit-bugs/max3-negated", define_triage},
           {"repro", "Write a reproducer that needs only nvcc", "warpcheck repro toolkit-bugs/max3-negated -o max3",
            define_repro},
           {"hunt", "Look for new compiler bugs in generated kernels",
            "warpcheck hunt --toolkit 13.5 --for 10m -o found", define_hunt},
       }},
  };
  return groups;
}

}  // namespace warpcheck
