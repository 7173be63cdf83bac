#include "cli/run_flags.hpp"

#include <set>

namespace warpcheck {

void add_case_arguments(CLI::App& command, std::vector<std::string>& wanted, unsigned& jobs) {
  command.add_option("cases", wanted, "Files, folders, names or globs (default: all of the config's)")
      ->type_name("PATH or NAME");
  command.add_option("-j,--jobs", jobs, "Compilers at once (default: one a core)")
      ->type_name("N")
      ->check(CLI::Range(1, 4096));
}

CLI::Validator run_id_rule() {
  return {[](const std::string& id) { return id == "latest" ? "`latest` always means the newest run" : ""; }, ""};
}

void add_run_log_flags(CLI::App& command, RunLogOptions& options) {
  command.add_option("--run-id", options.run_id, "Hosts that share an id make one run (default: a new one)")
      ->type_name("ID")
      ->check(run_id_rule());
  command.add_option("--label", options.label, "Free text, such as nightly")->type_name("TEXT");
  command.add_option("--revision", options.revision, "What is tested (default: the git commit of the cases)")
      ->type_name("TEXT");
  command.add_option("--record", options.record, "Also write the run as JSON Lines, for `import`")->type_name("FILE");
  add_gate_flags(command, options.gate);
}

void add_verdict_flags(CLI::App& command, GateOptions& options, const std::string& by_default) {
  command.add_option("--markdown", options.markdown, "Write a short summary for a CI job's page")
      ->type_name("FILE")
      ->group("Judging");
  command.add_option("--fail-on", options.fail_on, "What gives exit 1, joined by commas (default: " + by_default + ")")
      ->type_name("")
      ->group("Judging")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember({"any", "new", "coverage", "slower", "resources", "drift"}));
}

void add_gate_flags(CLI::App& command, GateOptions& options) {
  const auto add = [&](const char* flag, auto& value, const char* kind, const char* help) {
    return command.add_option(flag, value, help)->type_name(kind)->group("Judging");
  };
  add("--junit", options.junit, "FILE", "Write JUnit XML");
  add_verdict_flags(command, options, "any");
  add("--baseline", options.baseline, "RUN", "A run or a label to compare with (default: this label)");
}

void apply_common_flags(const CommonOptions& common, RunLogOptions& options) {
  options.json = common.json;
  if (!common.config_file.empty()) options.rerun_flags = {"--config", common.config_file};
}

std::vector<std::string> narrowing_arguments(const CLI::App& command) {
  std::set<std::string> words;
  for (const char* name : {"cases", "--toolkit", "--arch", "--device", "--exclude-device", "--driver", "--tag",
                           "--exclude-tag", "--failed"}) {
    const CLI::Option* option = command.get_option_no_throw(name);
    if (option == nullptr) continue;
    for (const std::string& value : option->results()) words.insert(name[0] == '-' ? name + ("=" + value) : value);
  }
  words.erase("--device=gpu");
  words.erase("--device=auto");
  return {words.begin(), words.end()};
}

}  // namespace warpcheck
