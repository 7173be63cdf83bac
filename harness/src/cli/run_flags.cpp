#include "cli/run_flags.hpp"

namespace warpcheck {

void add_case_arguments(CLI::App& command, std::vector<std::string>& wanted, unsigned& jobs) {
  command.add_option("cases", wanted, "Files, folders, names or globs (default: all of the config's)")
      ->type_name("PATH or NAME");
  command.add_option("-j,--jobs", jobs, "Compilers at once (default: one a core)")
      ->type_name("N")
      ->check(CLI::Range(1, 4096));
}

void add_run_log_flags(CLI::App& command, RunLogOptions& options) {
  command.add_option("--run-id", options.run_id, "Hosts that share an id make one run (default: a new one)")
      ->type_name("ID");
  command.add_option("--label", options.label, "Free text, such as nightly")->type_name("TEXT");
  command.add_option("--revision", options.revision, "What is tested (default: the git commit of the cases)")
      ->type_name("TEXT");
  command.add_option("--record", options.record, "Also write the run as JSON Lines, for `import`")->type_name("FILE");
  add_gate_flags(command, options.gate);
}

void add_gate_flags(CLI::App& command, GateOptions& options) {
  const auto add = [&](const char* flag, auto& value, const char* kind, const char* help) {
    return command.add_option(flag, value, help)->type_name(kind)->group("Judging");
  };
  add("--junit", options.junit, "FILE", "Write JUnit XML");
  add("--markdown", options.markdown, "FILE", "Write a short summary for a CI job's page");
  add("--fail-on", options.fail_on, "", "Which failures give exit 1 (default: any)")
      ->check(CLI::IsMember({"any", "new"}));
  add("--baseline", options.baseline, "RUN", "A run or a label that failures are new against (default: this label)");
}

void apply_common_flags(const CommonOptions& common, RunLogOptions& options) {
  options.json = common.json;
  if (!common.config_file.empty()) options.rerun_flags = {"--config", common.config_file};
}

}  // namespace warpcheck
