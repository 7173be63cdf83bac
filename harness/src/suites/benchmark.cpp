#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include <utility>

#include "suites/framework.hpp"
#include "suites/judge.hpp"
#include "suites/progress.hpp"
#include "support/errors.hpp"

namespace warpcheck {
namespace {

// `rows` holds one row for each repetition of a benchmark, followed by aggregates such as the median.
TestEnd end_of_benchmark(const std::string& name, const std::vector<nlohmann::json>& rows) {
  static const std::map<std::string, double> milliseconds{{"ns", 1e-6}, {"us", 1e-3}, {"ms", 1}, {"s", 1e3}};
  TestEnd end{name, Verdict::pass()};
  for (const nlohmann::json& row : rows) {
    const std::string aggregate = row.value("aggregate_name", "");
    if (row.value("error_occurred", false))
      return {name, Verdict::failed(Cause::mismatch, shorten(row.value("error_message", ""), 3000))};
    // With ReportAggregatesOnly() a failed repetition has no row, and is only left out of this count.
    if (aggregate == "mean" && row.value("iterations", 0.0) < row.value("repetitions", 0.0))
      return {name, Verdict::failed(Cause::mismatch, "some of its repetitions failed or skipped")};
    if (row.value("skipped", false))
      end.verdict = Verdict::skipped(Cause::requirement, shorten(row.value("skip_message", ""), 3000));
    const auto unit = milliseconds.find(row.value("time_unit", ""));
    if (end.verdict.passed() && unit != milliseconds.end() && (aggregate.empty() || aggregate == "median"))
      end.time_ms = row.at("real_time").get<double>() * unit->second;
  }
  return end;
}

// Follows the JSON report, to which the library adds a benchmark's rows as it ends. Nothing tells of a start.
class BenchmarkProgress final : public Progress {
 public:
  explicit BenchmarkProgress(Session& session) : session_(session) {}

  void read(std::string_view text) override try {
    static const RE2 row(R"((?s)\n    (\{\n.*?\n    \}))", RE2::Latin1);
    // A counter may be NaN or infinite, which is not valid JSON.
    static const RE2 not_a_number(R"re((?m)": -?(?i:NaN|Inf|Infinity)(,?)$)re", RE2::Latin1);
    re2::StringPiece rest(unread_ += text);
    std::set<std::string> ended;
    for (std::string found; RE2::FindAndConsume(&rest, row, &found);) {
      RE2::GlobalReplace(&found, not_a_number, R"(": null\1)");
      const auto parsed = nlohmann::json::parse(found);
      rows_[*ended.insert(parsed.at("run_name")).first].push_back(parsed);
    }
    unread_.erase(0, unread_.size() - rest.size());
    for (const std::string& name : ended) {
      TestEnd end = end_of_benchmark(name, rows_.at(name));
      end.duration_ms = 1000 * Seconds(Clock::now() - last_end_).count();
      end.log = std::exchange(session_.log_of(""), {});
      session_.end(std::move(end));
    }
    if (!ended.empty()) last_end_ = Clock::now();
  } catch (const nlohmann::json::exception& error) {
    throw HostError(std::string("the benchmarks' report cannot be read: ") + error.what());
  }

  bool is_whole() const { return unread_.ends_with("]\n}\n"); }

 private:
  Session& session_;
  std::string unread_;
  std::map<std::string, std::vector<nlohmann::json>> rows_;
  Clock::time_point last_end_ = Clock::now();
};

class GoogleBenchmark final : public Framework {
 public:
  std::optional<std::vector<std::string>> list(Session& session) override {
    std::vector<std::string> names =
        split(session.run(session.stage.command({"--benchmark_list_tests=true"})).output, '\n');
    std::erase(names, "");
    return names;
  }

  bool list_is_exact() const override { return false; }

  void run(Session& session) override {
    std::vector<std::string> args{"--benchmark_out=" + session.pipe().string(), "--benchmark_out_format=json",
                                  "--benchmark_report_aggregates_only=false"};
    if (session.chosen) args.push_back(benchmark_filter(*session.chosen));
    BenchmarkProgress progress(session);
    const Finished& process =
        session.run(session.stage.command(args), {.progress = &progress, .takes_log = true, .hides_starts = true});
    if (!progress.is_whole() && !contains(process.output + process.errors, "Failed to match any benchmarks"))
      session.complaint = unfinished_report(process.exit);
    session.explains_exit_code = session.has_failures() && process.exit.code == 1;
  }
};

}  // namespace

std::unique_ptr<Progress> benchmark_progress(Session& session) { return std::make_unique<BenchmarkProgress>(session); }

std::string benchmark_filter(std::vector<std::string> names) {
  return fmt::format("--benchmark_filter=^({})$",
                     join(escaped_for_one_argument(std::move(names), R"(.[\()*+?{|^$)"), "|"));
}

std::unique_ptr<Framework> benchmark_adapter() { return std::make_unique<GoogleBenchmark>(); }

}  // namespace warpcheck
