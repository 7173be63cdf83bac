#include "run/program/program_suite.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "run/program/program_verdict.hpp"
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

SuiteRun::SuiteRun(const Job& job, const Framework& framework, const std::optional<Sanitizer>& sanitizer)
    : job_(job), sanitizer_(sanitizer), framework_(framework) {}

bool SuiteRun::Batch::report_stands() const {
  return reported && fault.cause != Cause::cuda_error && sanitized.cause != Cause::sanitizer;
}

bool SuiteRun::Batch::has_failed(Names names) const {
  return std::ranges::any_of(names, [&](const std::string& name) { return failures.contains(name); });
}

void SuiteRun::blame(const std::string& name, Verdict verdict) {
  if (!verdict.passed()) tests_[name].verdicts.push_back(std::move(verdict));
}

TestAttempts SuiteRun::run_chosen() {
  const Program& program = *job_.instance->program;
  if (framework_.lists_first() || (!program.chosen_tests.empty() && framework_.can_choose_tests())) {
    gather(list_chosen());
  } else {
    run_without_list();
  }
  sanitizer_.distrust_if_idle(tests_);
  if (tests_.empty()) {
    blame("", Verdict::failed(Cause::stdout_text,
                              fmt::format("the program reports no {}{}", framework_.noun(), printed_by(printed_))));
  }
  if (program.chosen_tests.empty() && !tests_.contains("")) blame("", judge_stdout(program, printed_));
  return std::move(tests_);
}

TestAttempts SuiteRun::run_alone(const std::string& name) {
  gather({&name, 1});
  if (!tests_.contains(name) && tests_.contains("")) tests_[name] = tests_[""];
  if (!tests_.contains(name)) {
    blame(name,
          Verdict::failed(Cause::stdout_text,
                          fmt::format("the program does not report this {} when it runs alone", framework_.noun())));
  }
  return std::move(tests_);
}

std::vector<std::string> SuiteRun::list_chosen() {
  const ProgramRun run = run_program(job_, framework_.args_to_list());
  Verdict verdict = judge_process(job_, run);
  std::vector<std::string> listed = framework_.listed(run);
  if (verdict.passed() && listed.empty()) {
    verdict =
        Verdict::failed(run.process.success() ? Cause::stdout_text : Cause::exit_code,
                        fmt::format("the program lists no {}, and {}", framework_.noun(), run.process.exit.text()));
  }
  if (!verdict.passed()) {
    verdict.detail += printed_by(run.process);
    blame("", std::move(verdict));
    return {};
  }

  std::set<std::string> seen;
  std::erase_if(listed, [&](const std::string& name) { return !seen.insert(name).second; });
  unfiltered_count_ = listed.size();
  return chosen_among(std::move(listed), *job_.instance, framework_.noun());
}

void SuiteRun::run_without_list() {
  ProgramRun run = run_program(job_, {});
  const std::vector<std::string> names = framework_.tests_meant_by(run);
  unfiltered_count_ = names.size();
  const Batch batch = batch_of(names, {}, std::move(run));
  // If merely listing the tests makes a CUDA call fail, it would be looked for in vain in each of them.
  if (batch.fault.cause == Cause::cuda_error && framework_.can_choose_tests() && list_chosen().empty())
    return keep_failures(names, batch);
  take(names, batch);

  if (names.empty() || job_.instance->program->chosen_tests.empty()) return;
  const std::vector<std::string> chosen = chosen_among(names, *job_.instance, framework_.noun());
  std::erase_if(tests_,
                [&](const auto& test) { return !test.first.empty() && std::ranges::count(chosen, test.first) == 0; });
}

void SuiteRun::gather(Names names) {
  if (names.empty()) return;
  if (names.size() != unfiltered_count_ && !fits_a_filter(names)) return gather_halves(names);
  const Names named = names.size() == unfiltered_count_ ? Names() : names;
  const std::vector<std::string> args = framework_.args_to_run({named.begin(), named.end()});
  take(names, batch_of(names, args, run_program(job_, args)));
}

void SuiteRun::take(Names names, const Batch& batch) {
  if (batch.report_stands()) {
    blame("", batch.fault);
    keep_report(names, batch);
  } else {
    trace_fault(names, batch);
  }
  keep_failures(names, batch);
}

void SuiteRun::gather_halves(Names names) {
  gather(names.first(names.size() / 2));
  gather(names.subspan(names.size() / 2));
}

void SuiteRun::trace_fault(Names names, const Batch& batch) {
  if (names.empty() || !framework_.can_choose_tests()) {
    blame("", batch.fault);
    return blame("", batch.sanitized);
  }
  const auto culprit = names.size() == 1 ? names.begin() : std::ranges::find(names, batch.unfinished);
  if (culprit != names.end()) {
    blame(*culprit, batch.fault);
    blame(*culprit, batch.sanitized);
    gather({names.begin(), culprit});
    gather({culprit + 1, names.end()});
    return;
  }
  Verdict fault = batch.chief_fault();
  if (fault.status == Status::fail) {
    if (fault.cause == Cause::timeout) {
      // Halving the group would cost a timeout at each step.
      for (const std::string& name : names) gather({&name, 1});
    } else {
      gather_halves(names);
    }
    const auto has_it = [&](const std::string& name) {
      return tests_.contains(name) && tests_.at(name).has(fault.cause);
    };
    if (has_it("") || std::ranges::any_of(names, has_it)) return;
    fault.detail += fmt::format("\nthis takes several of the {}s from {} to {} in one process", framework_.noun(),
                                names.front(), names.back());
  }
  blame("", std::move(fault));
}

SuiteRun::Batch SuiteRun::batch_of(Names names, const std::vector<std::string>& args, ProgramRun run) {
  Batch batch{judge_process(job_, run)};
  batch.reported = framework_.reported(run);
  batch.failures = framework_.printed_failures(run);
  for (const auto& [name, test] : batch.reported.value_or(TestAttempts())) {
    if (is_failure(test.verdict().status)) batch.failures.insert_or_assign(name, test.verdict());
  }
  Verdict& fault = batch.fault;
  if (fault.passed()) fault = judge_report(names, run, batch);
  if (!batch.reported) batch.unfinished = framework_.unfinished(run);
  if (batch.report_stands()) {
    printed_.output += run.process.output;
    printed_.truncated = printed_.truncated || run.process.truncated;
  } else if (names.size() == 1 || !batch.unfinished.empty()) {
    run.process.output = framework_.output_of_last(run.process.output);
  }
  if (!fault.passed()) fault.detail += printed_by(run.process);

  // A group that is about to be split is sanitized in its parts.
  if (names.size() == 1 || batch.report_stands())
    batch.sanitized = sanitizer_.check(job_, args, fault, run.process.exit);
  return batch;
}

Verdict SuiteRun::judge_report(Names names, const ProgramRun& run, const Batch& batch) const {
  if (!batch.reported) {
    return Verdict::failed(Cause::crash,
                           fmt::format("the program {} before it had written its report", run.process.exit.text()));
  }
  if (batch.failures.contains(""))
    return Verdict::failed(Cause::exit_code, "a failure outside any test:\n" + batch.failures.at("").detail);
  for (const std::string& name : names) {
    if (framework_.list_is_exact() && !batch.reported->contains(name) && !batch.has_failed(names))
      return Verdict::failed(Cause::stdout_text, fmt::format("the program lists {}, but its report lacks it", name));
  }
  Verdict verdict = judge_never_prints(*job_.instance->program, run);
  const bool is_explained = !batch.failures.empty() && framework_.exits_for_failures_with(run);
  return !verdict.passed() || is_explained ? verdict : judge_exit_code(*job_.instance->program, run.process);
}

void SuiteRun::keep_report(Names names, const Batch& batch) {
  // A framework that is told to stop at the first failure reports the other tests as skipped, or not at all.
  const bool may_have_stopped = batch.has_failed(names) && framework_.can_choose_tests();
  std::vector<std::string> skipped;
  for (const std::string& name : names) {
    const auto found = batch.reported->find(name);
    const bool is_absent = found == batch.reported->end();
    if (may_have_stopped && (is_absent || found->second.has(Cause::requirement)) && !batch.failures.contains(name)) {
      skipped.push_back(name);
      continue;
    }
    if (is_absent) continue;
    tests_[name].go_on_with(found->second);
    if (!found->second.has(Cause::requirement)) blame(name, batch.sanitized);
  }
  gather(skipped);
}

// A failure stands even if its test passes when the group is run again. The exception is a failure that follows a
// failed CUDA call, which may have taken the context with it.
void SuiteRun::keep_failures(Names names, const Batch& batch) {
  for (const std::string& name : names) {
    if (tests_.contains(name) && tests_.at(name).has(Cause::cuda_error)) return;
    if (batch.failures.contains(name) && !tests_[name].has(batch.failures.at(name).cause))
      blame(name, batch.failures.at(name));
  }
}

}  // namespace warpcheck
