#include "suites/suite.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "suites/judge.hpp"
#include "suites/sweep.hpp"
#include "support/log.hpp"
#include "support/utf8.hpp"

namespace warpcheck {
namespace {

Attempt run_whole_program(const ProgramLane& lane, const Sanitizer* sanitizer, SanitizerReport* report = nullptr) {
  const Program& program = lane.program();
  const double timeout = lane.instance.timeout * (sanitizer != nullptr ? Sanitizer::slowdown : 1);
  for (;;) {
    const Stage stage(lane, sanitizer);
    const Clock::time_point started = Clock::now();
    const Finished process = stage.run(stage.command(), {Seconds(timeout), Capture::Errors::separate});
    const Seconds duration = Clock::now() - started;
    DriverLog log;
    log.read_file(stage.driver_log());
    lane.note_loaded(log.loaded);
    Verdict verdict = judge_end(program, process, timeout);
    if (verdict.passed()) verdict = judge_exit_code(program, process.exit);
    const bool has_ended_well = verdict.passed();
    if (verdict.passed()) verdict = judge_stdout(program, process);
    if (verdict.passed() && !program.never_prints.empty())
      verdict =
          judge_never_prints(program, {process.output, process.errors, stage.report().value_or("")}, process.truncated);
    verdict = with_driver_log(std::move(verdict), log, lane);
    if (lane.waits_out(was_refused_a_context(verdict))) continue;

    if (has_ended_well && !verdict.passed() && verdict.cause != Cause::stdout_text)
      verdict.detail += "\nthe program " + process.exit.text();
    if (!verdict.passed()) verdict.detail += printed_by(process);
    if (report != nullptr) *report = sanitizer_report(stage.sanitizer_log(), "");
    Attempt attempt = Attempt::of(std::move(verdict));
    attempt.duration_ms = 1000 * duration.count();
    if (!attempt.passed()) attempt.output = kept_output(process.output + process.errors);
    return attempt;
  }
}

// Adds to `plain` what the run under the sanitizer has shown.
void add_sanitized(Attempt& plain, const Attempt& under, SanitizerReport report, const Sanitizer& sanitizer,
                   const Case& instance) {
  // A test that fails only under the sanitizer may have stopped early, so a clean log proves nothing.
  if (report.kind != SanitizerReport::Kind::findings && plain.passed() && !under.passed())
    report = {SanitizerReport::Kind::broken, std::string(trim(report.text + "\nunder it, " + under.verdict().detail))};
  plain.verdicts.push_back(verdict_of(report, sanitizer, instance));
  if (report.kind == SanitizerReport::Kind::findings) plain.output += report.log;
}

}  // namespace

Attempt attempt_program(const ProgramLane& lane, const Sanitizer* sanitizer) {
  Attempt attempt = run_whole_program(lane, nullptr);
  for (int pass = 1; pass < lane.instance.repeat && attempt.passed(); ++pass)
    attempt = run_whole_program(lane, nullptr);
  if (sanitizer == nullptr || !is_worth_sanitizing(lane.instance, attempt.verdict())) return attempt;
  SanitizerReport report;
  const Attempt under = run_whole_program(lane, sanitizer, &report);
  add_sanitized(attempt, under, std::move(report), *sanitizer, lane.instance);
  return attempt;
}

Attempt Suite::list() {
  for (;;) {
    Session session(lane_, {});
    listed_ = framework_->list(session);
    if (!listed_) return Attempt::of(Verdict::pass());
    if (listed_->empty() && session.complaint.passed()) {
      const Exit& exit = session.process().exit;
      session.complaint = Verdict::failed(exit.success() ? Cause::stdout_text : Cause::exit_code,
                                          "the program lists no test, and " + exit.text());
    }
    // `exit_code` is about the run of the tests.
    session.explains_exit_code |= session.process().success();
    session.conclude();
    if (!session.must_start_over) return session.rest;
  }
}

const Attempt& Suite::listing() {
  if (!listing_) listing_ = list();
  return *listing_;
}

std::vector<std::string> Suite::names() {
  if (!listing().passed() || !can_choose()) return {};
  if (listed_) return *listed_;
  Session session(lane_, {.only = std::set<std::string>()});
  session.crowd.width = 1;
  framework_->run(session);
  session.conclude();
  listing_ = session.rest;
  return listing().passed() ? session.listed : std::vector<std::string>();
}

std::vector<TestGroup> Suite::groups(const TestChoice& choice) {
  const bool is_divisible = framework_->list_is_exact() && !lane_.program().checks_stdout();
  const std::vector<std::string> all = is_divisible ? names() : std::vector<std::string>();
  if (!listing().passed()) return {};
  if (!is_divisible || !can_choose()) return {TestGroup()};
  std::vector<TestGroup> groups = framework_->groups();
  for (const std::string& test : groups.empty() ? std::set(all.begin(), all.end()) : std::set<std::string>())
    groups.push_back({{valid_utf8(test)}});
  std::erase_if(groups, [&](const TestGroup& group) {
    return std::ranges::none_of(group.tests, [&](const std::string& test) { return choice.wants(test); });
  });
  return groups;
}

bool Suite::declares_locks() {
  return listing().passed() &&
         std::ranges::any_of(framework_->groups(), [](const TestGroup& group) { return !group.lock.empty(); });
}

void Suite::attempt(TestChoice choice, const Crowd& crowd, const Listener& listener) {
  if (!listing().passed()) return listener("", listing(), true);
  if (crowd.width > 1 && !crowd.may_be_narrower && !framework_->can_run_side_by_side())
    log_notice_once(fmt::format("The tests of {} run one at a time, since their framework knows no other way.",
                                lane_.instance.name));
  // The output can be judged only if all the tests add to it.
  if (lane_.program().checks_stdout() || (!lane_.program().never_prints.empty() && !lane_.program().cmake))
    choice.except.clear();

  std::map<std::string, Attempt> attempts;  // of the tests that have more to go through
  for (int pass = 1; pass <= lane_.instance.repeat && (pass == 1 || !choice.only->empty()); ++pass) {
    const bool is_last = pass == lane_.instance.repeat && sanitizer_ == nullptr;
    std::set<std::string> passed;
    std::set<std::string> heard;
    sweep(lane_, *framework_, listed_, choice, crowd, nullptr,
          [&](const std::string& test, const TestOutcome& outcome) {
            Attempt attempt = attempts.contains(test) ? attempts.at(test) : Attempt();
            attempt.append(outcome.attempt);
            // A pass is not shown before it has been through everything.
            if (is_last || !attempt.passed()) listener(test, attempt, is_last && outcome.is_final);
            if (!outcome.is_final) return;
            heard.insert(test);
            if (attempt.passed()) passed.insert(test);
            if (is_last) attempts.erase(test);
            if (!is_last) attempts[test] = std::move(attempt);
          });
    for (const std::string& test : pass > 1 ? *choice.only : std::set<std::string>()) {
      if (!heard.contains(test))
        attempts.at(test).verdicts.push_back(Verdict::unknown(Cause::host, "it was missing from a repeat"));
    }
    choice.only = std::move(passed);
  }
  if (sanitizer_ != nullptr) sanitize(attempts, listener);
  for (const auto& [test, attempt] : attempts) listener(test, attempt, true);
}

// Leaves in `attempts` those that the listener has not had the last of.
void Suite::sanitize(std::map<std::string, Attempt>& attempts, const Listener& listener) {
  std::set<std::string> waiting;
  for (const auto& [test, attempt] : attempts) {
    if (!test.empty() && is_worth_sanitizing(lane_.instance, attempt.verdict())) waiting.insert(test);
  }
  if (waiting.empty()) return;
  std::vector<std::string> idle;
  bool has_attached = false;
  const bool had_failures = std::ranges::any_of(
      attempts, [](const auto& test) { return is_unexpected_failure(test.second.verdict().status); });
  sweep(lane_, *framework_, listed_, {.only = waiting}, {}, sanitizer_,
        [&](const std::string& test, const TestOutcome& outcome) {
          if (!outcome.is_final || (test.empty() ? had_failures && !outcome.sanitized : waiting.erase(test) == 0))
            return;
          const SanitizerReport report = outcome.sanitized.value_or(SanitizerReport());
          Attempt& attempt = attempts.try_emplace(test, Attempt::of(Verdict::pass())).first->second;
          if (report.kind == SanitizerReport::Kind::idle && (outcome.attempt.passed() || !attempt.passed()))
            return idle.push_back(test);
          has_attached = true;
          add_sanitized(attempt, outcome.attempt, report, *sanitizer_, lane_.instance);
          if (!test.empty()) listener(test, attempts.extract(test).mapped(), true);
        });
  // Some tests need no GPU, but if none seems to, the sanitizer may have failed to attach.
  for (const std::string& test : has_attached ? std::vector<std::string>() : idle)
    attempts.at(test).verdicts.push_back(verdict_of({SanitizerReport::Kind::idle}, *sanitizer_, lane_.instance));
  for (const std::string& test : waiting) {
    attempts.at(test).verdicts.push_back(
        verdict_of({SanitizerReport::Kind::broken, "the test did not run under it"}, *sanitizer_, lane_.instance));
  }
}

}  // namespace warpcheck
