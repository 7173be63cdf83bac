#include "run/sanitizer_job.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "run/kernel_job.hpp"
#include "support/text.hpp"
#include "toolchain/nvcc.hpp"

namespace warpcheck {
namespace {

// Executes the job with no guards, poison or checks. Returns why the execution failed, or an empty string.
std::string execute_bare(const Job& job, Worker& worker) {
  const Health health = worker.open(*job.lane.device);
  if (!health.complaint.empty()) return health.complaint;
  Execution execution = execution_for(job);
  execution.mode = Execution::Mode::bare;
  execution.timeout *= Sanitizer::slowdown;
  execution.timed = false;
  execution.limits = {};  // instrumented code takes more registers
  Attempt attempt = worker.execute(*job.module, std::move(execution));
  explain_cuda_error_in(job, attempt);
  const Verdict verdict = attempt.verdict();
  return verdict.passed() ? "" : fmt::format("{}: {}", name_of(verdict.cause), verdict.detail);
}

}  // namespace

Verdict sanitize_kernels(const Job& job, Station& station, const Sanitizer& sanitizer) {
  if (auto lost = station.release_device()) return *lost;
  const TempFolder folder;
  Worker worker(*job.lane.device, sanitizer.wrapper(folder / "log"), {{"TMPDIR", folder.path()}});
  std::string mishap = execute_bare(job, worker);
  if (const Exit exit = worker.close(Seconds(60)); mishap.empty() && !exit.success()) mishap = "it " + exit.text();
  return verdict_of(sanitizer_report(folder / "log", mishap), sanitizer, *job.instance);
}

Attempt attempt_sanitized_kernels(const Job& job, Station& station, const Sanitizer& sanitizer) {
  Attempt attempt = attempt_kernels(job, station);
  if (is_worth_sanitizing(*job.instance, attempt.verdict()))
    attempt.verdicts.push_back(sanitize_kernels(job, station, sanitizer));
  return attempt;
}

bool is_worth_sanitizing(const Case& instance, const Verdict& plain) {
  // A case with `expect_error` faults on purpose, so a finding would mean nothing.
  return !instance.expect_error && (plain.passed() || (plain.status == Status::fail && plain.cause != Cause::timeout));
}

SanitizerReport sanitizer_report(const fs::path& log_file, const std::string& mishap) {
  SanitizerReport report = read_sanitizer_log(try_read_file(log_file).value_or(""));
  if (mishap.empty() || report.kind == SanitizerReport::Kind::findings) return report;
  return {SanitizerReport::Kind::broken, std::string(trim(report.text + "\n" + mishap))};
}

Verdict verdict_of(const SanitizerReport& report, const Sanitizer& sanitizer, const Case& instance) {
  if (report.kind == SanitizerReport::Kind::clean) return Verdict::pass();
  if (report.kind == SanitizerReport::Kind::findings)
    return Verdict::failed(Cause::sanitizer, sanitizer.tool + ": " + with_yaml_places(report.text, instance),
                           {.sanitizer_tool = sanitizer.tool});
  if (report.kind == SanitizerReport::Kind::idle)
    return Verdict::unknown(Cause::host, sanitizer.tool + " saw no CUDA call: there is none, or it could not attach");
  return Verdict::unknown(Cause::host, fmt::format("{} could not check this: {}", sanitizer.tool, report.text));
}

std::string with_yaml_places(std::string text, const Case& instance) {
  if (!instance.sources.source) return text;
  // Line information includes the folder where the compiler ran, so strip that folder first.
  static const RE2 in_a_folder(" in /[^\n]*/(" + RE2::QuoteMeta(inline_label) + ":)", RE2::Latin1);
  RE2::GlobalReplace(&text, in_a_folder, R"( in \1)");
  return point_at_yaml(text, std::string(inline_label), instance.sources.source->at);
}

}  // namespace warpcheck
