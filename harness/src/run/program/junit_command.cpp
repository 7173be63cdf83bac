#include "run/program/junit_command.hpp"

#include <fmt/format.h>
#include <pugixml.hpp>
#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "run/program/pytest_plugin.hpp"
#include "support/text.hpp"
#include "toolchain/external/ctest_list.hpp"

namespace warpcheck {
namespace {

enum class Dialect { unknown, pytest, gtest, ctest, catch2_v2, catch2_v3, doctest };

// Arguments can only be added to the end of a text, so they reach the tests only if these are its last command.
bool passes_arguments_on(const Program& program) {
  static const RE2 ends_with_the_tests(R"((?s).*WARPCHECK_REPORT(\\\n|2>&1|[^;&|)#`\n])*\s*)", RE2::Latin1);
  if (!program.command) return true;
  return program.command->text.empty() ? program.command->mentions("WARPCHECK_REPORT")
                                       : RE2::FullMatch(program.command->text, ends_with_the_tests);
}

Dialect dialect_of(Job job) {
  if (runs_pytest(*job.instance->program)) return Dialect::pytest;
  if (!passes_arguments_on(*job.instance->program)) return Dialect::unknown;

  // A script may ignore the flag, and run its tests instead.
  constexpr double longest_help = 30;
  Case brief = *job.instance;
  brief.timeout = std::min(brief.timeout, longest_help);
  job.instance = &brief;
  const ProgramRun run = run_program(job, {"--help"});
  const std::string& help = run.process.output;
  if (contains(help, "--gtest_list_tests")) return Dialect::gtest;
  if (contains(help, "ctest [options]")) return Dialect::ctest;
  if (contains(help, "--list-test-names-only")) return Dialect::catch2_v2;
  if (contains(help, "Catch2 v")) return Dialect::catch2_v3;
  // doctest leaves its help to the reporter, and the one for JUnit writes only the start of a document.
  return contains(help, "[doctest]") || trim(run.report).ends_with("?>") ? Dialect::doctest : Dialect::unknown;
}

std::string escaped_list(std::vector<std::string> names, const char* special, const char* separator) {
  const RE2 character(fmt::format("[{}]", RE2::QuoteMeta(special)), RE2::Latin1);
  for (std::string& name : names) RE2::GlobalReplace(&name, character, R"(\\\0)");
  return join(names, separator);
}

class JunitCommand final : public Framework {
 public:
  explicit JunitCommand(const Job& job) : job_(job) {}

  std::string_view noun() const override { return "test"; }
  bool lists_first() const override { return false; }
  bool can_choose_tests() const override { return dialect() == Dialect::pytest || !listing().empty(); }
  // Catch2 leaves a test without assertions out of its report.
  bool list_is_exact() const override { return runs_pytest(*job_.instance->program); }

  std::vector<std::string> args_to_list() const override {
    switch (dialect()) {
      case Dialect::pytest: return {"--collect-only"};
      case Dialect::gtest: return gtest_.args_to_list();
      case Dialect::ctest: return {"--show-only=json-v1"};
      case Dialect::catch2_v2: return {"--list-test-names-only"};
      case Dialect::catch2_v3: return {"--list-tests", "--verbosity", "quiet"};
      case Dialect::doctest: return {"--list-test-cases", "--reporters=xml", "-r=xml"};
      case Dialect::unknown: break;
    }
    return {};
  }

  std::vector<std::string> listed(const ProgramRun& run) const override {
    if (dialect() == Dialect::pytest) return PytestJournal::of(run.journal).listed;
    if (dialect() == Dialect::gtest) return gtest_.listed(run);
    std::vector<std::string> names;
    if (dialect() == Dialect::ctest) {
      for (const CmakeTest& test : read_ctest_list(run.process.output).value_or(std::vector<CmakeTest>()))
        names.push_back(test.name);
    } else if (dialect() == Dialect::doctest) {
      pugi::xml_document document;
      document.load_buffer(run.report.data(), run.report.size());
      for (const pugi::xml_node test : document.child("doctest").children("TestCase"))
        names.emplace_back(test.attribute("name").value());
    } else {
      for (const std::string& line : split(dialect() == Dialect::catch2_v3 ? run.report : run.process.output, '\n')) {
        if (!line.empty() && !line.starts_with("<?xml"))
          names.push_back(line.starts_with("\"#") ? line.substr(1, line.size() - 2) : line);
      }
    }
    return names;
  }

  std::vector<std::string> filter_for(std::vector<std::string> names) const override {
    if (dialect() == Dialect::gtest) return gtest_.filter_for(names);
    if (dialect() == Dialect::ctest) return {"-R", fmt::format("^({})$", escaped_list(names, R"(.[]\()*+?|^$)", "|"))};
    if (dialect() == Dialect::doctest) return {"--test-case=" + escaped_list(names, R"(,\)", ",")};
    if (dialect() != Dialect::pytest) return {escaped_list(names, R"(,[]\*~"-)", ",")};
    for (std::string& name : names) name.insert(0, "--warpcheck-test=");
    return names;
  }

  std::vector<std::string> args_to_run(const std::vector<std::string>& names) const override {
    return names.empty() ? names : filter_for(names);
  }

  std::vector<std::string> tests_meant_by(const ProgramRun& run) const override {
    std::vector<std::string> names = PytestJournal::of(run.journal).listed;
    const std::optional<TestAttempts> tests = reported(run);
    // A framework may have been told to stop at its first failure.
    if (!runs_pytest(*job_.instance->program) && (!tests || (run.has_report && !run.process.success())))
      names = listing();
    const std::set<std::string> known(names.begin(), names.end());
    for (const auto& test : tests.value_or(TestAttempts())) {
      if (!test.first.empty() && !known.contains(test.first)) names.push_back(test.first);
    }
    return names;
  }

  std::optional<TestAttempts> reported(const ProgramRun& run) const override {
    const bool has_died = run.process.timed_out || run.process.exit.signal != 0;
    if (!run.has_report && !has_died && unfinished(run).empty()) {
      const std::string what =
          fmt::format("the program {}, and wrote no new report to $WARPCHECK_REPORT", run.process.exit.text());
      return TestAttempts{{"", Attempt::of(Verdict::failed(Cause::exit_code, what))}};
    }
    std::optional<JunitReport> report = JunitReport::of(run.report);
    // Catch2 catches a fatal signal, and ends its report there as if it were complete.
    if (!report || (has_died && report->has_sections)) return std::nullopt;
    if (contains(run.process.output, "[ RUN      ] ") && contains(run.report, "name=\"AllTests\""))
      return gtest_.reported(run);
    return report->has_sections ? without_sections(std::move(report->tests)) : std::move(report->tests);
  }

  bool exits_for_failures_with(const ProgramRun& run) const override {
    // These are the codes of most frameworks, of make, of CTest and of Catch2 version 3.
    return std::ranges::count(std::array{1, 2, 8, 42}, run.process.exit.code) > 0 ||
           JunitReport::of(run.report).value_or(JunitReport()).has_sections;
  }

  std::map<std::string, Verdict> printed_failures(const ProgramRun& run) const override {
    return run.journal.empty() ? gtest_.printed_failures(of_gtest(run)) : PytestJournal::of(run.journal).failures;
  }

  std::string unfinished(const ProgramRun& run) const override {
    return run.journal.empty() ? gtest_.unfinished(of_gtest(run)) : PytestJournal::of(run.journal).unfinished;
  }

  std::string output_of_last(const std::string& output) const override { return gtest_.output_of_last(output); }

 private:
  Dialect dialect() const {
    if (!dialect_) dialect_ = dialect_of(job_);
    return *dialect_;
  }

  const std::vector<std::string>& listing() const {
    if (!listing_)
      listing_ = dialect() == Dialect::unknown ? std::vector<std::string>() : listed(run_program(job_, args_to_list()));
    return *listing_;
  }

  // CTest may print the output of a GoogleTest program, whose tests have other names than CTest's own.
  const ProgramRun& of_gtest(const ProgramRun& run) const {
    static const ProgramRun silent;
    return !run.process.success() && contains(run.process.output, "[ RUN      ] ") && dialect() == Dialect::gtest
               ? run
               : silent;
  }

  // Only a whole test can be chosen, and only the list of tests tells a section from a slash in a test's name.
  TestAttempts without_sections(TestAttempts sections) const {
    if (std::ranges::none_of(sections, [](const auto& section) { return contains(section.first, "/"); }))
      return sections;
    const std::set<std::string> tests(listing().begin(), listing().end());
    TestAttempts folded;
    for (auto& [name, attempt] : sections) {
      std::string test = name;
      while (!tests.contains(test) && contains(test, "/")) test.resize(test.rfind('/'));
      if (!tests.contains(test)) test = name;
      for (Verdict& verdict : attempt.verdicts) {
        if (test != name && !verdict.passed()) verdict.detail += "\nin section " + name.substr(test.size() + 1);
      }
      folded[test].go_on_with(std::move(attempt));
    }
    return folded;
  }

  const Job& job_;
  const Framework& gtest_ = framework_for(Program::Reports::gtest);
  mutable std::optional<Dialect> dialect_;
  mutable std::optional<std::vector<std::string>> listing_;
};

}  // namespace

std::unique_ptr<Framework> junit_framework_for(const Job& job) { return std::make_unique<JunitCommand>(job); }

}  // namespace warpcheck
