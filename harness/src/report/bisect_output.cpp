#include "report/bisect_output.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "report/printable.hpp"
#include "report/result_words.hpp"
#include "support/enum_names.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

std::string commit_line(const NamedCommit& commit) {
  return fmt::format("{:.12} {}", commit.id, printable_line(commit.subject));
}

JsonRow commit_row(const NamedCommit& commit) { return {{"commit", commit.id}, {"subject", commit.subject}}; }

// Rounds down, since nothing is certain.
std::string confidence_words(double probability) {
  return fmt::format("{:.2f}%", std::min(std::floor(probability * 1e4), 9999.0) / 100);
}

std::string failure_count_words(const FailureCount& count) {
  return fmt::format("{} of {} {}", count.failures, count.tries, count.tries == 1 ? "try" : "tries");
}

void print_range(const QueryPrinter& out, const BisectRange& range) {
  if (out.wants_json())
    return out.print_row({{"kind", "range"},
                          {"case_name", range.case_name},
                          {"good", range.good.id},
                          {"bad", range.bad.id},
                          {"commits", range.commits},
                          {"flags", range.flags}});
  out.print(fmt::format("Bisecting {} over {}, with {}\n  good  {}\n  bad   {}\n\n",
                        out.style().bold(printable_line(range.case_name)), counted(range.commits, "commit"),
                        printable_line(shell_command(range.flags)), commit_line(range.good), commit_line(range.bad)));
}

void print_try_start(const QueryPrinter& out, const NamedCommit& commit, const SearchProgress& progress) {
  if (out.wants_json()) return;
  const std::string state = progress.suspects > 1      ? with_commas(progress.suspects) + " left"
                            : progress.probability > 0 ? confidence_words(progress.probability)
                                                       : "";
  out.print(fmt::format("  {:>10}  {:49.49}  ", state, commit_line(commit)));
}

void print_try_end(const QueryPrinter& out, const NamedCommit& commit, const CommitVerdict& verdict, Seconds time) {
  using enum CommitAnswer;
  constexpr auto names = enum_names<CommitAnswer>({{pass, "pass"}, {fail, "fail"}, {untestable, "untestable"}});
  constexpr std::array colours{Status::pass, Status::fail, Status::skip};
  const auto answer = static_cast<std::size_t>(verdict.answer);
  const std::string name = verdict.is_machines_fault ? "error" : std::string(names.of(verdict.answer));
  if (out.wants_json()) {
    JsonRow row{{"kind", "try"}};
    row.update(commit_row(commit));
    row.update({{"answer", name},
                {"cause", text_or_null(name_of(verdict.cause))},
                {"detail", text_or_null(verdict.detail)},
                {"duration_ms", std::round(time.count() * 1000)}});
    return out.print_row(row);
  }
  const std::string why = verdict.answer != CommitAnswer::untestable ? ""
                          : verdict.cause == Cause::build
                              ? "  it does not build"
                              : "  " + printable_line(shorten(headline_of(verdict.detail), 100));
  out.print(fmt::format("{} {:6.1f} s{}\n", out.style().in_colour_of(colours.at(answer), fmt::format("{:10}", name)),
                        time.count(), out.style().dim(why)));
}

std::string bisection_summary(const BisectReport& report) {
  using enum BisectFinding::Kind;
  const BisectFinding& finding = report.finding;
  switch (finding.kind) {
    case commit: return "the first bad commit is " + commit_line(report.commits[0]);
    case range:
      return fmt::format("the first bad commit is one of these {}, which cannot all be tested", report.commits.size());
    case no_commit:
      return fmt::format("no commit is to blame, since the good commit {:.12} fails too", report.range.good.id);
    case not_reproduced:
      return fmt::format("the failure does not show here: the bad commit {:.12} passed {}", report.range.bad.id,
                         counted(std::max(finding.after.tries, finding.before.tries), "time"));
    case untestable:
      return fmt::format("the {0} commit {1:.12} cannot be tested; mend that, or name another with --{0}",
                         report.commits[0].id == report.range.good.id ? "good" : "bad", report.commits[0].id);
    case undecided: break;
  }
  return fmt::format(
      "the tries have run out, and the likeliest is that {}; raise --tries to go on",
      report.commits.empty() ? "no commit is to blame" : fmt::format("{:.12} is to blame", report.commits[0].id));
}

std::string what_else_words(const BisectReport& report) {
  if (!report.knows_last_good) return "The history has no pass to compare today's surroundings with.\n";
  if (report.changes.empty()) return "Nothing that the history records has changed since the last good run.\n";
  std::string text = "Since the last good run, these have changed:\n";
  for (const SurroundingsChange& change : report.changes)
    text += printable_line(fmt::format("    {} {} → {}", change.what, change.before, change.now)) + "\n";
  return text;
}

}  // namespace

BisectObserver bisect_progress(const QueryPrinter& out) {
  const auto at_once = [&out](auto print) {
    return [&out, print](const auto&... arguments) {
      print(out, arguments...);
      std::fflush(stdout);
    };
  };
  return {at_once([](const QueryPrinter& to, const std::string& line) { to.remark(line); }), at_once(print_range),
          at_once(print_try_start), at_once(print_try_end)};
}

void print_bisection(const QueryPrinter& out, const BisectReport& report) {
  using enum BisectFinding::Kind;
  const BisectFinding& finding = report.finding;
  if (out.wants_json()) {
    constexpr auto names = enum_names<BisectFinding::Kind>({{commit, "commit"},
                                                            {range, "range"},
                                                            {no_commit, "no_commit"},
                                                            {not_reproduced, "not_reproduced"},
                                                            {untestable, "untestable"},
                                                            {undecided, "undecided"}});
    JsonRow commits = JsonRow::array();
    for (const NamedCommit& one : report.commits) commits.push_back(commit_row(one));
    JsonRow changes = JsonRow::array();
    for (const auto& [what, before, now] : report.changes)
      changes.push_back({{"what", what}, {"before", before}, {"now", now}});
    return out.print_row({{"kind", "verdict"},
                          {"case_name", report.range.case_name},
                          {"finding", names.of(finding.kind)},
                          {"summary", bisection_summary(report)},
                          {"commits", commits},
                          {"confidence", finding.confidence > 0 ? JsonRow(finding.confidence) : JsonRow()},
                          {"failures_before", finding.before.failures},
                          {"tries_before", finding.before.tries},
                          {"failures_after", finding.after.failures},
                          {"tries_after", finding.after.tries},
                          {"evidence", text_or_null(report.evidence)},
                          {"changed", changes}});
  }
  std::string text = fmt::format("\n{}\n", out.style().bold("Verdict: " + bisection_summary(report)));
  for (const NamedCommit& one : report.commits) {
    if (finding.kind == range) text += fmt::format("  {}\n", commit_line(one));
  }
  if (!report.evidence.empty()) text += indent(printable(shorten(trim(report.evidence), 2000)), "    ") + "\n";
  if (finding.confidence > 0) {
    const std::string others = fmt::format(", and {} {}", failure_count_words(finding.after),
                                           report.commits.empty() ? "after it" : "from it on");
    text += fmt::format(
        "Confidence {}: {} failed {}{}.\n", confidence_words(finding.confidence), failure_count_words(finding.before),
        report.commits.empty() ? "at the good commit" : "before it", finding.after.tries > 0 ? others : "");
  }
  if (finding.kind == no_commit || finding.kind == not_reproduced)
    text += fmt::format("{}To look further: warpcheck triage {}\n", what_else_words(report),
                        printable_line(shell_quote(report.range.case_name)));
  out.print(text);
}

}  // namespace warpcheck
