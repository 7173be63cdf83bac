#include "run/program/cmake_tests.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "run/program/program_process.hpp"
#include "run/program/program_verdict.hpp"
#include "run/program/test_tools.hpp"
#include "support/errors.hpp"
#include "support/system.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

bool share_a_fixture(const CmakeTest& one, const char* as, const CmakeTest& other, const char* other_as) {
  return std::ranges::find_first_of(one.values(as), other.values(other_as)) != one.values(as).end();
}

// Orders the named tests, and the tests that set up and clean up their fixtures, so that each follows those it needs.
class TestOrder {
 public:
  TestOrder(const std::vector<CmakeTest>& all, const std::vector<std::string>& names) {
    for (const CmakeTest& test : all) {
      if (!test.values("FIXTURES_SETUP").empty() || !test.values("FIXTURES_CLEANUP").empty())
        fixtures_.push_back(&test);
    }
    const std::set<std::string> named(names.begin(), names.end());
    for (const CmakeTest& test : all) {
      if (named.contains(test.name)) choose(test);
    }
    for (const CmakeTest* test : chosen_) place(*test);
  }

  std::vector<const CmakeTest*> tests;

 private:
  void choose(const CmakeTest& test) {
    if (!chosen_.insert(&test).second) return;
    for (const CmakeTest* other : fixtures_) {
      if (share_a_fixture(test, "FIXTURES_REQUIRED", *other, "FIXTURES_SETUP") ||
          share_a_fixture(test, "FIXTURES_REQUIRED", *other, "FIXTURES_CLEANUP"))
        choose(*other);
    }
  }

  // CTest lists the order that fixtures demand under DEPENDS too.
  void place(const CmakeTest& test) {
    if (!placed_.insert(&test).second) return;
    for (const std::string& name : test.values("DEPENDS")) {
      if (const auto earlier = std::ranges::find(chosen_, name, &CmakeTest::name); earlier != chosen_.end())
        place(**earlier);
    }
    tests.push_back(&test);
  }

  std::vector<const CmakeTest*> fixtures_;
  std::set<const CmakeTest*> chosen_;  // in the project's order, since they point into one vector
  std::set<const CmakeTest*> placed_;
};

// In CMake's regular expressions a backslash only quotes, is itself within brackets, and braces are plain characters.
std::string re2_pattern_for(const std::string& cmake_pattern) {
  static const RE2 token(R"((?s)(\[\^?\]?[^\]]*\])|\\(.)|([{}])|(.))", RE2::Latin1);
  std::string pattern = "(?s)";
  re2::StringPiece rest(cmake_pattern);
  for (std::string set, quoted, brace, other; RE2::Consume(&rest, token, &set, &quoted, &brace, &other);)
    pattern += replace_all(set, "\\", "\\\\") + RE2::QuoteMeta(quoted + brace) + other;
  return pattern;
}

// Returns the first of the property's patterns that the output matches.
std::optional<std::string> first_match(const CmakeTest& test, const char* property, const Finished& process) {
  for (const std::string& text : test.values(property)) {
    const RE2 pattern(re2_pattern_for(text), RE2::Latin1);
    if (!pattern.ok())
      throw HostError(fmt::format("the {} of {} cannot be read: {}", property, test.name, pattern.error()));
    if (RE2::PartialMatch(process.output + process.errors, pattern)) return text;
  }
  return std::nullopt;
}

void modify_environment(const std::string& modification, Program& program) {
  std::map<std::string, std::string>& environment = program.env;
  static const RE2 parts(R"((?s)([^=]+)=(\w+):(.*))", RE2::Latin1);
  std::string name;
  std::string operation;
  std::string value;
  if (!RE2::FullMatch(modification, parts, &name, &operation, &value))
    throw HostError("cannot read the ENVIRONMENT_MODIFICATION " + modification);
  if (operation == "reset" || operation == "unset") {
    environment.erase(name);
    program.unset_variables.erase(name);
    if (operation == "unset") program.unset_variables.insert(name);
    return;
  }
  const std::string old = environment.contains(name)               ? environment.at(name)
                          : program.unset_variables.contains(name) ? ""
                                                                   : environment_variable(name.c_str()).value_or("");
  const char* separator = old.empty() || operation.starts_with("string") ? ""
                          : operation.starts_with("path")                ? ":"
                                                                         : ";";
  environment[name] = operation.ends_with("_append")    ? old + separator + value
                      : operation.ends_with("_prepend") ? value + separator + old
                                                        : value;
}

// Returns a case whose command is this one test.
Case case_for(const CmakeTest& test, const Job& job) {
  Case instance = *job.instance;
  Program& program = *instance.program;
  program.command = {.words = test.command};
  program.folder =
      test.values("WORKING_DIRECTORY").empty() ? job.built->external->folder : test.values("WORKING_DIRECTORY")[0];
  for (const std::string& setting : test.values("ENVIRONMENT")) {
    if (const std::size_t sign = setting.find('='); sign != std::string::npos)
      program.env[setting.substr(0, sign)] = setting.substr(sign + 1);
  }
  for (const std::string& modification : test.values("ENVIRONMENT_MODIFICATION"))
    modify_environment(modification, program);
  // A test may hide all GPUs, but it may not take another one than its result names.
  std::erase_if(program.env, [](const auto& variable) {
    return variable.first == "CUDA_LOG_FILE" ||
           (variable.first == "CUDA_VISIBLE_DEVICES" && !variable.second.empty() && variable.second != "-1");
  });
  program.allows_any_cuda_error |= test.is("WILL_FAIL") || program.env.contains("CUDA_VISIBLE_DEVICES");
  if (const auto code = test.number("SKIP_RETURN_CODE")) program.skip_exit_code = static_cast<int>(*code);
  if (const auto seconds = test.number("TIMEOUT"); seconds > 0) instance.timeout = *seconds;
  return instance;
}

// Whatever a test's framework, a failed check is a `mismatch`, so that `known` needs no cause for it.
Verdict judge_as_ctest(const CmakeTest& test, const Finished& process) {
  if (first_match(test, "SKIP_REGULAR_EXPRESSION", process))
    return Verdict::skipped(Cause::requirement, "the test says that it is skipped");
  const std::vector<std::string>& wanted = test.values("PASS_REGULAR_EXPRESSION");
  std::string failure;
  if (const auto pattern = first_match(test, "FAIL_REGULAR_EXPRESSION", process)) {
    failure = "the output matches its FAIL_REGULAR_EXPRESSION, " + *pattern;
  } else if (!wanted.empty() && !first_match(test, "PASS_REGULAR_EXPRESSION", process)) {
    failure = "the output lacks its PASS_REGULAR_EXPRESSION, " + join(wanted, " or ");
  } else if (wanted.empty() && !process.success()) {
    failure = "the test " + process.exit.text();
  }
  if (test.is("WILL_FAIL")) failure = failure.empty() ? "the test passed, although it has WILL_FAIL" : "";
  if (!failure.empty()) return Verdict::failed(Cause::mismatch, failure);
  if (process.truncated && !test.values("FAIL_REGULAR_EXPRESSION").empty())
    return Verdict::unknown(Cause::host, "the output is too long to be searched whole for its FAIL_REGULAR_EXPRESSION");
  // GoogleTest exits with 0 when its filter matches nothing, as after a test was renamed.
  if (contains(process.output, "[==========] 0 tests from"))
    return Verdict::skipped(Cause::requirement, "GoogleTest ran no test");
  return Verdict::pass();
}

Attempt run_one_test(const CmakeTest& test, Job job, SanitizerWatch& sanitizer) {
  if (test.command.empty())
    return Attempt::of(Verdict::failed(Cause::build, "the test's executable has not been built"));
  const Case instance = case_for(test, job);
  job.instance = &instance;
  for (const std::string& file : test.values("REQUIRED_FILES")) {
    if (!fs::exists(instance.program->folder / file))
      return Attempt::of(Verdict::failed(Cause::build, "the test requires the missing file " + file));
  }

  const ProgramRun run = run_program(job, {});
  Verdict verdict = judge_process(job, run);
  if (verdict.passed()) verdict = judge_as_ctest(test, run.process);
  if (verdict.passed()) verdict = judge_never_prints(*instance.program, run);
  if (!verdict.passed()) verdict.detail += printed_by(run.process);
  Attempt attempt = Attempt::of(verdict);
  // A test that must fail may commit its fault on purpose, and a fixture may not bear being set up twice.
  if (!test.is("WILL_FAIL") && test.values("FIXTURES_SETUP").empty() && test.values("FIXTURES_CLEANUP").empty())
    attempt.verdicts.push_back(sanitizer.check(job, {}, verdict, run.process.exit));
  return attempt;
}

}  // namespace

TestAttempts run_cmake_tests(const Job& job, const std::optional<Sanitizer>& sanitizer, const std::string& only) {
  const std::vector<CmakeTest>& all = job.built->external->tests;
  if (all.empty())
    return {{"", Attempt::of(Verdict::failed(
                     Cause::stdout_text,
                     "CTest lists no test; the project needs enable_testing(), and the filter must match"))}};
  std::vector<std::string> names(all.size());
  std::ranges::transform(all, names.begin(), &CmakeTest::name);

  TestAttempts attempts;
  SanitizerWatch watch(sanitizer);
  std::vector<const CmakeTest*> failed;
  for (const CmakeTest* test :
       TestOrder(all, only.empty() ? chosen_among(names, *job.instance, "test") : std::vector{only}).tests) {
    const auto setup = std::ranges::find_if(failed, [&](const CmakeTest* other) {
      return share_a_fixture(*test, "FIXTURES_REQUIRED", *other, "FIXTURES_SETUP");
    });
    Attempt attempt = test->is("DISABLED") ? Attempt::of(Verdict::skipped(Cause::requirement, "the test is disabled"))
                      : setup != failed.end()
                          ? Attempt::of(Verdict::skipped(Cause::requirement,
                                                         fmt::format("its fixture {} has failed", (*setup)->name)))
                          : run_one_test(*test, job, watch);
    if (setup != failed.end() || is_failure(attempt.verdict().status)) failed.push_back(test);
    attempts[test->name].go_on_with(std::move(attempt));
  }
  if (only.empty()) watch.distrust_if_idle(attempts);
  return attempts;
}

}  // namespace warpcheck
