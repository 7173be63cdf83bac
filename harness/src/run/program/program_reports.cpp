#include "run/program/program_reports.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <pugixml.hpp>
#include <re2/re2.h>

#include <algorithm>

#include "support/text.hpp"

namespace warpcheck {
namespace {

// Reads GoogleTest's XML report, which unlike the JSON report has included the reasons for skips since version 1.11.
class GoogleTest final : public Framework {
 public:
  std::string_view noun() const override { return "test"; }

  std::vector<std::string> args_to_list() const override { return {"--gtest_list_tests", output_flag()}; }

  std::vector<std::string> listed(const ProgramRun& run) const override {
    std::vector<std::string> names;
    pugi::xml_document document;
    document.load_buffer(run.report.data(), run.report.size());
    for (const pugi::xpath_node& test : document.select_nodes("/testsuites/testsuite/testcase"))
      names.push_back(
          fmt::format("{}.{}", test.parent().attribute("name").value(), test.node().attribute("name").value()));
    return names;
  }

  bool list_is_exact() const override { return true; }

  std::vector<std::string> filter_for(std::vector<std::string> names) const override {
    // A filter has no way to quote these two characters.
    for (std::string& name : names) name = replace_all(replace_all(name, "-", "?"), ":", "?");
    return {"--gtest_filter=" + join(names, ":")};
  }

  std::vector<std::string> args_to_run(const std::vector<std::string>& names) const override {
    std::vector<std::string> args{output_flag(), "--gtest_color=no"};
    if (!names.empty()) args.push_back(filter_for(names)[0]);
    return args;
  }

  std::optional<TestAttempts> reported(const ProgramRun& run) const override {
    std::optional<JunitReport> report = JunitReport::of(run.report);
    if (!report) return std::nullopt;
    // The report leaves out a failure in a suite's set-up, and calls the suite's tests skipped.
    static const RE2 of_a_suite(R"(\[  FAILED  \] (\S+: SetUpTestSuite or TearDownTestSuite))", RE2::Latin1);
    if (std::string place; RE2::PartialMatch(run.process.output, of_a_suite, &place))
      report->tests[""] = Attempt::of(Verdict::failed(Cause::mismatch, place));
    return std::move(report->tests);
  }

  std::map<std::string, Verdict> printed_failures(const ProgramRun& run) const override {
    std::map<std::string, Verdict> failures;
    const std::string_view output = run.process.output;
    for (std::size_t at = output.find(started), next = 0; at != std::string_view::npos; at = next) {
      next = output.find(started, at + 1);
      const std::string_view share = output.substr(0, next).substr(at + started.size());
      const std::string name(first_line(share));
      // The summary after the last test repeats the names of the earlier ones.
      const std::size_t end = share.find("[  FAILED  ] " + name);
      const std::size_t clean_end = std::min(share.find("[       OK ] "), share.find("[  SKIPPED ] "));
      // A test may also fail an assertion and then end the process.
      if (end < clean_end || (clean_end == std::string_view::npos && contains(share, ": Failure\n")))
        failures.emplace(
            name, Verdict::failed(Cause::mismatch, shorten(trim(share.substr(0, end).substr(name.size())), 3000)));
    }
    return failures;
  }

  std::string unfinished(const ProgramRun& run) const override {
    const std::size_t at = run.process.output.rfind(started);
    if (at == std::string::npos) return {};
    const std::string_view rest = std::string_view(run.process.output).substr(at + started.size());
    const std::string name(first_line(rest));
    const auto ended = [&](const char* mark) { return contains(rest, mark + name); };
    return ended("[       OK ] ") || ended("[  FAILED  ] ") || ended("[  SKIPPED ] ") ? "" : name;
  }

  std::string output_of_last(const std::string& output) const override {
    const std::size_t start = output.rfind(started);
    const std::size_t line_end = output.find('\n', start);
    if (line_end == std::string::npos) return output;
    const std::size_t end = std::min(output.find("[       OK ] ", line_end), output.find("[  FAILED  ] ", line_end));
    return output.substr(0, end).substr(line_end + 1);
  }

 private:
  static constexpr std::string_view started = "[ RUN      ] ";

  static std::string output_flag() { return fmt::format("--gtest_output=xml:{}", report_placeholder); }
};

class GoogleBenchmark final : public Framework {
 public:
  std::string_view noun() const override { return "benchmark"; }

  std::vector<std::string> args_to_list() const override { return {"--benchmark_list_tests=true"}; }

  std::vector<std::string> listed(const ProgramRun& run) const override {
    std::vector<std::string> names = split(run.process.output, '\n');
    std::erase(names, "");
    return names;
  }

  bool list_is_exact() const override { return false; }

  std::vector<std::string> filter_for(std::vector<std::string> names) const override {
    static const RE2 special(R"([.\[\\()*+?{|^$])", RE2::Latin1);
    for (std::string& name : names) RE2::GlobalReplace(&name, special, R"(\\\0)");
    return {fmt::format("--benchmark_filter=^({})$", join(names, "|"))};
  }

  std::vector<std::string> args_to_run(const std::vector<std::string>& names) const override {
    // The aggregates of a benchmark's repetitions leave out one that failed.
    std::vector<std::string> args{fmt::format("--benchmark_out={}", report_placeholder), "--benchmark_out_format=json",
                                  "--benchmark_report_aggregates_only=false"};
    if (!names.empty()) args.push_back(filter_for(names)[0]);
    return args;
  }

  std::optional<TestAttempts> reported(const ProgramRun& run) const override {
    if (run.report.empty() && contains(run.process.errors, "Failed to match any benchmarks")) return TestAttempts();
    // A counter may be NaN or infinite, which is not valid JSON.
    static const RE2 not_a_number(R"re((?m)": -?(?i:NaN|Inf|Infinity)(,?)$)re", RE2::Latin1);
    std::string text = run.report;
    RE2::GlobalReplace(&text, not_a_number, R"(": null\1)");
    try {
      const nlohmann::json report = nlohmann::json::parse(text);
      std::map<std::string, std::vector<nlohmann::json>> rows;
      for (const nlohmann::json& row : report.at("benchmarks")) rows[row.at("run_name")].push_back(row);
      TestAttempts attempts;
      for (const auto& [name, own] : rows) attempts[name] = attempt_of_rows(own);
      return attempts;
    } catch (const nlohmann::json::exception&) {
      return std::nullopt;
    }
  }

  std::map<std::string, Verdict> printed_failures(const ProgramRun&) const override { return {}; }
  std::string unfinished(const ProgramRun&) const override { return {}; }
  std::string output_of_last(const std::string& output) const override { return output; }

 private:
  // `rows` holds one row for each repetition of a benchmark, followed by aggregates such as the median.
  static Attempt attempt_of_rows(const std::vector<nlohmann::json>& rows) {
    static const std::map<std::string, double> milliseconds{{"ns", 1e-6}, {"us", 1e-3}, {"ms", 1}, {"s", 1e3}};
    Attempt attempt = Attempt::of(Verdict::pass());
    for (const nlohmann::json& row : rows) {
      if (row.value("error_occurred", false))
        return Attempt::of(Verdict::failed(Cause::mismatch, shorten(row.value("error_message", ""), 3000)));
      if (row.value("skipped", false))
        attempt.verdicts.push_back(Verdict::skipped(Cause::requirement, shorten(row.value("skip_message", ""), 3000)));
      const auto unit = milliseconds.find(row.value("time_unit", ""));
      const std::string aggregate = row.value("aggregate_name", "");
      if (attempt.passed() && unit != milliseconds.end() && (aggregate.empty() || aggregate == "median"))
        attempt.time_ms = row.at("real_time").get<double>() * unit->second;
    }
    return attempt;
  }
};

}  // namespace

const Framework& framework_for(Program::Reports reports) {
  static const GoogleTest tests;
  static const GoogleBenchmark benchmarks;
  if (reports == Program::Reports::gtest) return tests;
  return benchmarks;
}

}  // namespace warpcheck
