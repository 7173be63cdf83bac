#include <fmt/format.h>
#include <pugixml.hpp>
#include <re2/re2.h>

#include <algorithm>

#include "suites/framework.hpp"
#include "suites/judge.hpp"
#include "suites/junit_report.hpp"
#include "suites/progress.hpp"

namespace warpcheck {
namespace {

// Follows the lines that GoogleTest prints before and after each test.
class GtestProgress final : public Progress {
 public:
  explicit GtestProgress(Session& session) : session_(session) {}

  void read(std::string_view text) override {
    // A test's output begins behind the line that starts it.
    for (std::size_t end = 0; !text.empty(); text.remove_prefix(end)) {
      end = std::min(text.find('\n'), text.size() - 1) + 1;
      session_.print(text.substr(0, end));
      for_each_line(line_, text.substr(0, end), [&](std::string_view line) { read_line(line); });
    }
  }

  std::map<std::string, bool> has_failed;  // of each test that has ended

 private:
  void read_line(std::string_view line) {
    static const RE2 mark(R"(\[ +(RUN|OK|FAILED|SKIPPED) +\] ([^\s,]+)(?:.* \((\d+) ms\)$)?)", RE2::Latin1);
    std::string word;
    std::string test;
    std::string milliseconds;
    has_usual_printer_ |= line.starts_with("[==========] Running ");
    // The report leaves out a failure in a suite's set-up, and calls the suite's tests skipped.
    if (line.ends_with(": Failure") && has_usual_printer_ && !session_.is_running(running_))
      session_.fail_outside_tests(failure_outside_tests(std::string(line)));
    if (!RE2::PartialMatch(line, mark, &word, &test, &milliseconds)) return;
    if (word == "RUN" && !session_.is_running(running_)) session_.start(running_ = test);
    if (word == "RUN" || !session_.is_running(test)) return;
    const std::string_view output = session_.output_of(test);
    const std::string said = shorten(trim(output.substr(0, output.rfind("[  " + word))), 3000);
    has_failed[test] |= word == "FAILED";
    session_.end({.test = test,
                  .verdict = word == "OK"       ? Verdict::pass()
                             : word == "FAILED" ? Verdict::failed(Cause::mismatch, said)
                                                : Verdict::skipped(Cause::requirement, said),
                  .duration_ms = std::atof(milliseconds.c_str())});
  }

  Session& session_;
  std::string line_;
  std::string running_;
  bool has_usual_printer_ = false;
};

class GoogleTest final : public Framework {
 public:
  std::optional<std::vector<std::string>> list(Session& session) override {
    session.run(session.stage.command({"--gtest_list_tests", output_flag(session)}));
    pugi::xml_document document;
    document.load_string(session.stage.report().value_or("").c_str());
    std::vector<std::string> names;
    for (const pugi::xpath_node& test : document.select_nodes("/testsuites/testsuite/testcase"))
      names.push_back(
          fmt::format("{}.{}", test.parent().attribute("name").value(), test.node().attribute("name").value()));
    return names;
  }

  void run(Session& session) override {
    GtestProgress progress(session);
    const Finished& process = session.run(session.stage.command(arguments_for(session)),
                                          {.progress = &progress, .takes_output = true, .takes_log = true});

    // The report has the tests that never started, and all of them if the program has a printer of its own.
    const std::optional<JunitReport> report = JunitReport::of(session.stage.report().value_or(""));
    if (!report) session.complaint = unfinished_report(process.exit);
    for (const auto& [test, attempt] : report.value_or(JunitReport()).tests) {
      const Verdict verdict = attempt.verdict();
      const auto printed = progress.has_failed.find(test);
      if (test.empty()) {
        session.fail_outside_tests(failure_outside_tests(verdict.detail));
      } else if (printed == progress.has_failed.end() || (is_unexpected_failure(verdict.status) && !printed->second)) {
        session.end({.test = test, .verdict = verdict, .duration_ms = attempt.duration_ms.value_or(0)});
      }
    }
    session.explains_exit_code = session.has_failures() && process.exit.code == 1;
  }

 private:
  // The XML report, unlike the JSON report, has included the reasons for skips since version 1.11.
  static std::string output_flag(const Session& session) {
    return "--gtest_output=xml:" + session.stage.report_file().string();
  }

  static std::vector<std::string> arguments_for(const Session& session) {
    std::vector<std::string> args{output_flag(session), "--gtest_color=no"};
    // These would skip or hide tests. Old versions refuse the flags, so they are turned off only where they are set.
    const Command own = session.stage.command();
    for (const auto& [flag, variable] :
         {std::pair{"--gtest_fail_fast", "GTEST_FAIL_FAST"}, {"--gtest_brief", "GTEST_BRIEF"}}) {
      if (contains(join(own.words, " "), flag) || session.lane.program().env.contains(variable))
        args.push_back(fmt::format("{}=0", flag));
    }
    if (session.chosen) {
      write_file(session.stage / "filter", gtest_filter(*session.chosen));
      args.push_back("--gtest_flagfile=" + (session.stage / "filter").string());
    }
    return args;
  }
};

}  // namespace

std::unique_ptr<Progress> gtest_progress(Session& session) { return std::make_unique<GtestProgress>(session); }

std::string gtest_filter(std::vector<std::string> names) {
  // A filter has no way to quote these two characters.
  for (std::string& name : names) name = replace_all(replace_all(name, "-", "?"), ":", "?");
  return "--gtest_filter=" + join(names, ":");
}

std::unique_ptr<Framework> gtest_adapter() { return std::make_unique<GoogleTest>(); }

}  // namespace warpcheck
