#include "report/diff_output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/change_sections.hpp"
#include "report/commit_words.hpp"
#include "report/lane_words.hpp"
#include "report/markdown.hpp"
#include "report/printable.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

JsonRow change_row(const LaneChange& change) {
  const auto status = [](const std::optional<Result>& result) {
    return result ? JsonRow(name_of(result->status)) : JsonRow();
  };
  const auto figures = [](const std::optional<Result>& result) {
    return !result ? JsonRow()
                   : JsonRow{{"max_ulp", value_or_null(result->max_ulp)},
                             {"registers", value_or_null(result->registers)},
                             {"spill_bytes", value_or_null(result->spill_bytes)},
                             {"time_ms", value_or_null(result->time_ms)}};
  };
  JsonRow row{{"kind", name_of(change.kind)}};
  row.update(lane_fields(change.lane.case_name, change.lane.slot));
  row.update({{"from", status(change.before)},
              {"to", status(change.after)},
              {"changed", difference_fields(change.changed)["changed"]},
              {"detail", text_or_null(change_words(change))},
              {"setback", text_or_null(name_of(change.setback))},
              {"before", figures(change.before)},
              {"after", figures(change.after)}});
  return row;
}

}  // namespace

Status colour_of(const Diff& diff) {
  const auto breaks = [](const LaneChange& change) {
    return change.kind == LaneChangeKind::broke || change.setback == Setback::new_failure;
  };
  if (std::ranges::any_of(diff.changes, breaks)) return Status::fail;
  if (diff.is_inconclusive()) return Status::error;
  return std::ranges::count(diff.changes, Setback::none, &LaneChange::setback) == std::ssize(diff.changes)
             ? Status::pass
             : Status::flaky;
}

std::string diff_headline(const Diff& diff) {
  std::vector<std::string> clauses;
  for (const ChangeSection& section : change_sections(diff.changes)) {
    if (section.colour != Status::skip)
      clauses.push_back(fmt::format(
          "{} {}", clauses.empty() ? counted(section.cases, "test") : with_commas(section.cases), section.heading));
  }
  if (diff.checked_on_both == 0) clauses.emplace_back("nothing was checked on both sides");
  if (diff.is_incomplete) clauses.emplace_back("the results are incomplete");
  const std::string changes = clauses.empty() ? "nothing of note changed" : join(clauses, ", ");
  if (!diff.varied) return fmt::format("{} → {}: {}", diff.before, diff.after, changes);
  const Status colour = colour_of(diff);
  const char* answer = colour == Status::fail    ? "No"
                       : colour == Status::error ? "Unknown"
                       : colour == Status::flaky ? "Yes, with care"
                                                 : "Yes";
  return fmt::format("From {} to {}? {}: {}.", diff.before, diff.after, answer, changes);
}

std::string diff_footer(const Diff& diff) {
  std::string text = counted(diff.unchanged, "lane") + " unchanged";
  if (diff.recompiled > 0) text += fmt::format(", {} with other machine code", with_commas(diff.recompiled));
  if (diff.times.empty()) return text;
  double logarithms = 0;
  for (const TimeRatio& time : diff.times) logarithms += std::log(time.ratio);
  return fmt::format("{}; {} at {:.2f}× the time, as a geometric mean", text, counted(diff.times.size(), "timed lane"),
                     std::exp(logarithms / static_cast<double>(diff.times.size())));
}

void print_diff(const QueryPrinter& out, const Diff& diff) {
  if (out.wants_json()) {
    for (const LaneChange& change : diff.changes) out.print_row(change_row(change));
    return;
  }
  out.print(out.style().in_colour_of(colour_of(diff), printable_line(diff_headline(diff))) + '\n');
  for (const std::string& upgrade : diff.upgrades) out.remark("  " + upgrade);
  out.print(fmt::format("{}\n{}\n", sections_text(change_sections(diff.changes, diff.varied), out.style()),
                        diff_footer(diff)));
}

std::string diff_markdown(const Diff& diff) {
  return fmt::format("### warpcheck diff\n\n{}\n{}\n{}.\n", code_span(diff_headline(diff)),
                     sections_markdown(change_sections(diff.changes, diff.varied)), diff_footer(diff));
}

}  // namespace warpcheck
