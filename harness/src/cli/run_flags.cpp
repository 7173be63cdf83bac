#include "cli/run_flags.hpp"

#include <algorithm>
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

void add_markdown_flag(CLI::App& command, GateOptions& options) {
  command.add_option("--markdown", options.markdown, "Write a short summary for a CI job's page")
      ->type_name("FILE")
      ->group("Judging");
}

void add_fail_on_flag(CLI::App& command, GateOptions& options, const std::string& by_default) {
  command.add_option("--fail-on", options.fail_on, "What gives exit 1, joined by commas (default: " + by_default + ")")
      ->type_name("")
      ->group("Judging")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember({"any", "new", "coverage", "slower", "resources", "drift"}));
}

void add_rule_flags(CLI::App& command, GateOptions& options) {
  add_fail_on_flag(command, options, "any");
  command.add_option("--baseline", options.baseline, "A run or a label to compare with (default: this label)")
      ->type_name("RUN")
      ->group("Judging");
}

void add_gap_flag(CLI::App& command, GateOptions& options) {
  command.add_option("--gap", options.gaps, "Count the run as incomplete, for this reason")
      ->type_name("TEXT")
      ->allow_extra_args(false)
      ->group("Judging");
}

void add_gate_flags(CLI::App& command, GateOptions& options) {
  command.add_option("--junit", options.junit, "Write JUnit XML")->type_name("FILE")->group("Judging");
  add_markdown_flag(command, options);
  add_rule_flags(command, options);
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

Scope scope_of(const std::vector<std::string>& wanted, const Selection& flags, const Config& config) {
  using Words = std::set<std::string>;
  Scope scope{.cases = {wanted.begin(), wanted.end()}};
  const auto choose = [&](const std::vector<std::string>& given, const std::vector<std::string>& configured,
                          const std::set<Words>& defaults) {
    const Words words = given.empty() ? Words(configured.begin(), configured.end()) : Words(given.begin(), given.end());
    return defaults.contains(words) ? Words() : words;
  };
  std::vector<std::string> toolkits;
  for (const ToolkitRequest& toolkit : config.toolkits)
    toolkits.push_back(!toolkit.name.empty() ? toolkit.name : toolkit.version + toolkit.path.native());
  std::vector<std::string> archs(config.archs.size());
  std::ranges::transform(config.archs, archs.begin(), &Target::text);
  scope.toolkits = choose(flags.toolkits, toolkits, {{"auto"}});
  scope.archs = choose(flags.archs, archs, {{"native"}});
  scope.devices = choose(flags.devices, config.devices, {{"auto"}, {"gpu"}});
  if (scope.devices.erase("auto") > 0) scope.devices.insert("gpu");
  scope.drivers = choose(flags.drivers, config.drivers, {{"system"}});
  scope.tests = choose(flags.framework_args, {}, {});
  scope.excluded_devices = choose(flags.excluded_devices, {}, {});
  for (const std::string& tag : choose(flags.tags, {}, {})) scope.cases.insert("--tag=" + tag);
  for (const std::string& tag : choose(flags.excluded_tags, {}, {})) scope.cases.insert("--exclude-tag=" + tag);
  return scope;
}

}  // namespace warpcheck
