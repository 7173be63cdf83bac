#include "lifecycle/junit_import.hpp"

#include <fmt/format.h>

#include "history/record/record.hpp"
#include "model/lane_key.hpp"
#include "model/test_id.hpp"
#include "run/verdict.hpp"
#include "spec/discovery.hpp"
#include "spec/instance.hpp"
#include "spec/project.hpp"
#include "support/build_info.hpp"
#include "support/errors.hpp"
#include "support/system.hpp"
#include "support/timestamp.hpp"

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
RunPart part_holding(const Result& lane, const Digest& report, std::size_t results, const std::string& gap) {
  RunPart part{.run = lane.run,
               .started = lane.started,
               .label = lane.label,
               .revision = lane.revision,
               .command = "run",
               .warpcheck_version = std::string(warpcheck_version()),
               .plan_hash = Hasher().add(report).add(LaneKey::of(lane).text()).digest().short_hex(),
               .devices = {{.id = lane.device, .name = lane.device_name, .driver = lane.driver}},
               .lanes = results,
               .results = {{Slot::of(lane).place().text(), results}},
               .state = gap.empty() ? RunState::complete : RunState::interrupted};
  if (!gap.empty()) part.gaps = {gap};
  if (!lane.toolkit.empty()) part.toolkits.push_back({lane.toolkit, lane.toolkit_version});
  return part;
}

}  // namespace

JunitImport::JunitImport(const std::vector<std::string>& files, Result lane, const Config& config, RunOrder order)
    : lane_(std::move(lane)), config_(config), order_(order), has_a_run_(!lane_.run.empty()) {
  std::optional<std::chrono::sys_seconds> earliest;
  Hasher identity;
  for (const std::string& file : std::set(files.begin(), files.end())) {
    Report& report = reports_[file];
    const std::optional<std::string> text = try_read_file(file == "-" ? "/dev/stdin" : file);
    if (!text) continue;
    report = {digest_of(*text), JunitReport::of(*text)};
    identity.add(*report.digest).add(fs::path(file).stem().native());
    has_a_run_ = true;
    has_tests_ |= report.junit && !report.junit->tests.empty();
    if (const auto started = report.junit ? report.junit->started : std::nullopt)
      earliest = std::min(*started, earliest.value_or(*started));
  }
  if (lane_.started.empty() && earliest) lane_.started = timestamp_text(*earliest);
  // Undated reports may well be the same on two nights.
  if (lane_.run.empty())
    lane_.run = lane_.started.empty() ? random_hex(16) : identity.add(record_line(lane_)).digest().short_hex();
  // A local time with no zone may seem to lie ahead, and its run would then stay the latest.
  lane_.started = lane_.started.empty() ? utc_now() : std::min(lane_.started, utc_now());
}

ImportSummary JunitImport::add(const std::string& file) const {
  const Report& report = reports_.at(file);
  Result lane = lane_;
  if (lane.case_name.empty()) lane.case_name = file == "-" ? "junit" : fs::path(file).stem();
  const bool is_idle = report.junit && report.junit->tests.empty() && !report.junit->was_stopped;
  if (is_idle && has_tests_) return {.runs = {lane.run}, .warnings = {file + ": this report holds no test"}};

  std::string gap = !report.digest              ? file + ": this file cannot be read"
                    : !report.junit             ? file + ": this is no JUnit report, or it is cut off"
                    : is_idle                   ? file + ": this report holds no test"
                    : report.junit->was_stopped ? file + ": its tests were stopped before the last one"
                                                : "";
  if (!has_a_run_) throw InputError(gap);
  const bool is_refused = !report.junit || is_idle;
  ImportSummary summary;
  try {
    summary = store(file, lane, is_refused ? TestAttempts() : report.junit->tests, gap);
  } catch (const InputError& error) {
    // The label or the revision may be what the run has refused.
    lane.label = lane.revision = "";
    store(file, lane, {}, error.what());
    throw;
  }
  if (gap.empty()) return summary;
  gap += fmt::format("; run {} is incomplete", lane.run);
  if (is_refused) throw InputError(gap);
  summary.warnings.push_back(gap);
  return summary;
}

ImportSummary JunitImport::store(const std::string& file, const Result& lane, const TestAttempts& tests,
                                 const std::string& gap) const {
  const Case instance = tests.empty() ? Case() : case_to_judge_by(lane.case_name, config_);
  const Job job{.instance = &instance, .lane = {lane}};
  std::string record =
      record_line(part_holding(lane, reports_.at(file).digest.value_or(digest_of(file)), tests.size(), gap));
  for (const auto& [test, attempt] : tests) {
    Attempts attempts(job, test);
    attempts.set(0, attempt);
    Result result = attempts.result();
    // A report tells of the attempts only if there were several.
    if (attempt.retries == 0) result.attempts.reset();
    record += record_line(result);
  }
  return merge_record(config_.database, RecordReader(file, std::move(record)), order_);
}

}  // namespace warpcheck
