#include "lifecycle/junit_import.hpp"

#include <fmt/format.h>

#include "history/record/record.hpp"
#include "model/lane_key.hpp"
#include "model/test_id.hpp"
#include "run/verdict.hpp"
#include "spec/discovery.hpp"
#include "spec/instance.hpp"
#include "spec/project.hpp"
#include "suites/junit_report.hpp"
#include "support/build_info.hpp"
#include "support/errors.hpp"

namespace warpcheck {
namespace {

// A report may stand in for a case that warpcheck also runs, and then that case's own `known` applies too.
Case case_to_judge_by(const std::string& name, const Config& config) {
  for (const fs::path& folder : config.cases) {
    for (const CaseFile& file : find_case_files(config, folder)) {
      if (file.name != TestId{name}.without_parameters()) continue;
      for (Case& instance : load_case_file(config, file.path, file.name)) {
        if (instance.name == name) return std::move(instance);
      }
    }
  }
  return config.case_defaults ? case_of_known_failures(name, *config.case_defaults) : Case{.name = name};
}

// Each report is a part of its own, which its digest tells from the others of the run.
RunPart part_holding(const Result& lane, const std::string& report, std::size_t results) {
  RunPart part{.run = lane.run,
               .started = lane.started,
               .label = lane.label,
               .revision = lane.revision,
               .command = "run",
               .warpcheck_version = std::string(warpcheck_version()),
               .plan_hash = Hasher().add(report).add(Slot::of(lane).text()).digest().short_hex(),
               .devices = {{.id = lane.device, .name = lane.device_name, .driver = lane.driver}},
               .lanes = results,
               .results = {{Slot::of(lane).place().text(), results}},
               .state = RunState::complete};
  if (!lane.toolkit.empty()) part.toolkits.push_back({lane.toolkit, lane.toolkit_version});
  return part;
}

}  // namespace

ImportSummary import_junit(const fs::path& report, Result lane, const Config& config) {
  const std::optional<std::string> text = try_read_file(report == "-" ? "/dev/stdin" : report);
  const std::optional<JunitReport> junit = JunitReport::of(text.value_or(""));
  if (!junit || junit->tests.empty()) {
    throw InputError(fmt::format("{}: {}", report.string(),
                                 !text    ? "this file cannot be read"
                                 : !junit ? "this is no JUnit report, or it is cut off"
                                          : "this report holds no test"));
  }
  if (lane.case_name.empty()) lane.case_name = report == "-" ? "junit" : report.stem();
  const Case instance = case_to_judge_by(lane.case_name, config);
  const Job job{.instance = &instance, .lane = {lane}};
  std::string record = record_line(part_holding(lane, *text, junit->tests.size()));
  for (const auto& [test, attempt] : junit->tests) {
    Attempts attempts(job, test);
    attempts.set(0, attempt);
    Result result = attempts.result();
    // A report tells of the attempts only if there were several.
    if (attempt.retries == 0) result.attempts.reset();
    record += record_line(result);
  }
  const TempFolder folder;
  write_file(folder / report.filename(), record);
  return import_record(config.database, folder / report.filename());
}

}  // namespace warpcheck
