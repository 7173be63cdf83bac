#include "run/program/program_suite.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "run/program/program_verdict.hpp"
#include "run/sanitizer_job.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

// The filter that names the tests must fit in one command-line argument.
constexpr std::size_t longest_filter = 16 << 10;

bool fits_a_filter(std::span<const std::string> names) {
  std::size_t length = 0;
  for (const std::string& name : names) length += name.size() + 1;
  return names.size() == 1 || length <= longest_filter;
}

}  // namespace

SuiteRun::SuiteRun(const Job& job, const std::optional<Sanitizer>& sanitizer)
    : job_(job), sanitizer_(sanitizer), framework_(framework_for(job.instance->program->reports)) {}

bool SuiteRun::Batch::report_stands() const {
  return reported && fault.verdict.cause != Cause::cuda_error && fault.verdict.cause != Cause::sanitizer;
}

void SuiteRun::run_chosen() {
  const Program& program = *job_.instance->program;
  const std::vector<std::string> names = list_chosen();
  if (!whole.verdict.passed()) return;
  gather(names);
  distrust_idle_sanitizer();
  if (tests.empty()) {
    blame_whole({Verdict::failed(Cause::stdout_text,
                                 fmt::format("the program reports no {}{}", framework_.noun(), printed_by(printed_)))});
  }
  if (program.chosen_tests.empty()) blame_whole({judge_stdout(program, printed_)});
}

void SuiteRun::run_alone(const std::string& name) {
  gather({&name, 1});
  if (tests.contains(name)) return;
  const std::string missing = fmt::format("the program does not report this {} when it runs alone", framework_.noun());
  tests[name] = whole.verdict.passed() ? Attempt{Verdict::failed(Cause::stdout_text, missing)} : whole;
}

std::vector<std::string> SuiteRun::list_chosen() {
  const ProgramRun run = run_program(job_, framework_.args_to_list());
  whole = judge_process(job_, run);
  std::vector<std::string> listed = framework_.listed(run);
  if (whole.verdict.passed() && listed.empty()) {
    whole.verdict =
        Verdict::failed(run.process.success() ? Cause::stdout_text : Cause::exit_code,
                        fmt::format("the program lists no {}, and {}", framework_.noun(), run.process.exit.text()));
  }
  if (!whole.verdict.passed()) {
    whole.verdict.detail += printed_by(run.process);
    return {};
  }
  std::set<std::string> seen;
  std::erase_if(listed, [&](const std::string& name) { return !seen.insert(name).second; });
  unfiltered_count_ = listed.size();

  const std::vector<std::string>& globs = job_.instance->program->chosen_tests;
  for (const std::string& glob : globs) {
    if (std::ranges::any_of(listed, [&](const std::string& name) { return glob_match(glob, name); })) continue;
    whole.verdict = Verdict::unknown(
        Cause::host, fmt::format("the program has no {} '{}'{}", framework_.noun(), glob, did_you_mean(glob, listed)));
  }
  std::erase_if(listed, [&](const std::string& name) { return !globs.empty() && !any_glob_matches(globs, name); });
  return listed;
}

bool SuiteRun::gather(Names names) {
  if (names.empty()) return false;
  if (names.size() != unfiltered_count_ && !fits_a_filter(names)) return gather_halves(names);
  Batch batch = run_batch(names);
  const Verdict& fault = batch.fault.verdict;
  if (batch.report_stands()) {
    keep(names, *batch.reported);
    const bool has_fault = !fault.passed();
    blame_whole(std::move(batch.fault));
    return has_fault;
  }
  if (const auto culprit = std::ranges::find(names, batch.unfinished); culprit != names.end()) {
    tests[*culprit] = std::move(batch.fault);
    gather({names.begin(), culprit});
    gather({culprit + 1, names.end()});
    return true;
  }
  if (names.size() == 1) {
    tests[names[0]] = std::move(batch.fault);
    return true;
  }
  // Bisect to find the test at fault, but not after a hang, where each step would cost a full timeout.
  if (fault.status == Status::fail && fault.cause != Cause::timeout) {
    if (gather_halves(names)) return true;
    batch.fault.verdict.detail += fmt::format("\nthis takes several of the {}s from {} to {} in one process",
                                              framework_.noun(), names.front(), names.back());
  }
  blame_whole(std::move(batch.fault));
  return true;
}

bool SuiteRun::gather_halves(Names names) {
  const bool in_first = gather(names.first(names.size() / 2));
  return gather(names.subspan(names.size() / 2)) || in_first;
}

SuiteRun::Batch SuiteRun::run_batch(Names names) {
  const Names named = names.size() == unfiltered_count_ ? Names() : names;
  const std::vector<std::string> args = framework_.args_to_run({named.begin(), named.end()});
  ProgramRun run = run_program(job_, args);
  Batch batch{judge_process(job_, run), {}, framework_.reported(run)};
  Verdict& fault = batch.fault.verdict;
  if (fault.passed()) fault = judge_report(names, run, batch.reported);
  if (!batch.reported) batch.unfinished = framework_.unfinished(run);

  if (batch.report_stands()) {
    printed_.output += run.process.output;
    printed_.truncated = printed_.truncated || run.process.truncated;
  } else if (names.size() == 1 || !batch.unfinished.empty()) {
    run.process.output = framework_.output_of_last(run.process.output);
  }
  if (!fault.passed()) fault.detail += printed_by(run.process);
  // Do not sanitize a group that is about to be split, since its smaller groups will be sanitized.
  if (sanitizer_ && (names.size() == 1 || batch.report_stands()) && is_worth_sanitizing(*job_.instance, fault))
    sanitize(batch, args, run.process.exit);
  return batch;
}

Verdict SuiteRun::judge_report(Names names, const ProgramRun& run, const std::optional<TestAttempts>& reported) const {
  if (!reported) {
    return Verdict::failed(Cause::crash,
                           fmt::format("the program {} before it had written its report", run.process.exit.text()));
  }
  if (const auto outside = reported->find("");
      outside != reported->end() && outside->second.verdict.status == Status::fail)
    return Verdict::failed(Cause::exit_code, "a failure outside any test:\n" + outside->second.verdict.detail);
  for (const std::string& name : names) {
    if (framework_.list_is_exact() && !reported->contains(name))
      return Verdict::failed(Cause::stdout_text, fmt::format("the program lists {}, but its report lacks it", name));
  }
  const bool explained =
      std::ranges::any_of(*reported, [](const auto& test) { return test.second.verdict.status == Status::fail; });
  return explained ? Verdict() : judge_exit_code(*job_.instance->program, run.process);
}

void SuiteRun::sanitize(Batch& batch, const std::vector<std::string>& args, const Exit& plain) {
  const SanitizerReport report = sanitize_program(job_, args, *sanitizer_, plain);
  const Verdict verdict = verdict_of(report, *sanitizer_, *job_.instance);
  if (report.kind == SanitizerReport::Kind::idle) {
    idle_sanitizer_ = verdict;
    return;
  }
  sanitizer_attached_ = true;
  if (report.kind != SanitizerReport::Kind::broken || !batch.reported) {
    batch.fault.verdict = with_sanitizer(std::move(batch.fault.verdict), verdict);
    return;
  }
  for (auto& [name, test] : *batch.reported) {
    if (test.verdict.passed()) test.verdict = verdict;
  }
}

// A single test may make no CUDA call. But if the sanitizer saw none in any test, it may not have attached, so the
// passes become errors.
void SuiteRun::distrust_idle_sanitizer() {
  if (!idle_sanitizer_ || sanitizer_attached_) return;
  for (auto& [name, test] : tests) {
    if (test.verdict.passed()) test.verdict = *idle_sanitizer_;
  }
}

void SuiteRun::keep(Names names, const TestAttempts& reported) {
  for (const std::string& name : names) {
    if (const auto found = reported.find(name); found != reported.end()) tests[name] = found->second;
  }
}

void SuiteRun::blame_whole(Attempt fault) {
  if (whole.verdict.passed() || (whole.verdict.status == Status::skip && !fault.verdict.passed()))
    whole = std::move(fault);
}

}  // namespace warpcheck
