#include "report/gate_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "model/lane_key.hpp"
#include "report/change_sections.hpp"
#include "report/markdown.hpp"
#include "report/printable.hpp"
#include "report/result_words.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

constexpr std::size_t most_summary_rows = 20;

struct AlikeResults {
  const Result* example = nullptr;
  std::size_t count = 0;
  bool is_standing = false;
};

// Groups the failures and errors by case and cause. New failures come first and errors last, because one lost GPU gives
// an error in every case and would crowd the others out.
std::vector<AlikeResults> results_at_fault(const RunVerdict& verdict) {
  std::map<std::tuple<int, Status, std::string_view, Cause>, AlikeResults> groups;
  for (int rank = 0; const auto* results : {&verdict.new_failures, &verdict.old_failures, &verdict.errors}) {
    for (const Result& result : *results) {
      const AlikeResults first{&result, 0, results == &verdict.old_failures};
      ++groups.try_emplace({rank, result.status, result.case_name, result.cause}, first).first->second.count;
    }
    ++rank;
  }
  std::vector<AlikeResults> rows;
  rows.reserve(groups.size());
  for (const auto& [key, group] : groups) rows.push_back(group);
  return rows;
}

// Formats the first few items, then says how many are left.
template <class Item>
std::string first_rows(const std::vector<Item>& items, std::string_view rest, const auto& format) {
  std::string text;
  for (const Item& item : std::span(items).first(std::min(items.size(), most_summary_rows))) text += format(item);
  if (items.size() > most_summary_rows) text += fmt::format("{}and {} more\n", rest, items.size() - most_summary_rows);
  return text;
}

std::string verdict_and_age(const AlikeResults& group) {
  return verdict_words(*group.example) + (group.is_standing ? " (standing)" : "");
}

std::string where_words(const AlikeResults& group) {
  return group.count == 1 ? Slot::of(*group.example).text() : counted(group.count, "lane");
}

std::string headline_words(const RunVerdict& verdict, std::string_view baseline) {
  const bool only_new = verdict.fail_on.only_new;
  const auto extent_of = [](const std::vector<const std::vector<Result>*>& lists, std::string_view noun) {
    std::set<std::string_view> tests;
    std::size_t lanes = 0;
    for (const auto* results : lists) {
      for (const Result& result : *results) tests.insert(result.case_name);
      lanes += results->size();
    }
    return tests_in_lanes(tests.size(), lanes, noun);
  };
  std::string text = verdict.is_incomplete() ? "incomplete: " : verdict.has_failed() ? "failed: " : "passed: ";
  if (verdict.failures() == 0) {
    text += only_new ? "no new failures" : "no failures";
  } else {
    text += only_new ? extent_of({&verdict.new_failures}, "newly failing test")
                     : extent_of({&verdict.new_failures, &verdict.old_failures}, "failing test");
  }
  if (!verdict.errors.empty()) text += ", " + counted(verdict.errors.size(), "error");
  for (const ChangeSection& section : change_sections(verdict.setbacks)) {
    if (section.setback == Setback::relapse || verdict.fail_on.setbacks.contains(section.setback))
      text += fmt::format(", {} {}", section.extent(), section.heading);
  }
  if (!verdict.baseline && (only_new || !verdict.fail_on.setbacks.empty()))
    return text + "; there is no earlier run to compare with";
  if (verdict.old_failures.empty()) return text;
  return fmt::format("{}; {} failed already in run {}", text, extent_of({&verdict.old_failures}, "test"), baseline);
}

}  // namespace

std::string gate_headline(const RunVerdict& verdict) {
  return headline_words(verdict, verdict.baseline ? printable_line(verdict.baseline->name) : "");
}

std::string setbacks_text(const RunVerdict& verdict, const Style& style) {
  if (verdict.setbacks.empty()) return {};
  return sections_text(change_sections(verdict.setbacks), style) + '\n';
}

std::string gate_text(const RunVerdict& verdict, const Style& style) {
  std::string text = fmt::format("run {}: {}\n", printable_line(verdict.run.name), verdict.run.counts.text());
  text += first_rows(results_at_fault(verdict), "  ", [&](const AlikeResults& group) {
    const Result& result = *group.example;
    return fmt::format("  {}  {}  {}\n", style.in_colour_of(result.status, verdict_and_age(group)),
                       printable_line(result.case_name), style.dim(printable_line(where_words(group))));
  });
  for (const std::string& gap : verdict.gaps) text += fmt::format("  {}\n", printable_line(gap));
  return text + setbacks_text(verdict, style) + style.in_colour_of(verdict.status(), gate_headline(verdict)) + '\n';
}

std::string gate_markdown(const RunVerdict& verdict, const std::vector<std::string>& blame) {
  std::string text = fmt::format("### warpcheck {}\n\nRun {}: {}.\n",
                                 headline_words(verdict, verdict.baseline ? code_span(verdict.baseline->name) : ""),
                                 code_span(verdict.run.name), verdict.run.counts.text());
  const auto bullet = [](const std::string& line) { return fmt::format("- {}\n", code_span(line)); };
  if (!verdict.gaps.empty()) text += "\n**Lost coverage**\n\n" + first_rows(verdict.gaps, "- ", bullet);
  if (!blame.empty()) text += "\n**Blame**\n\n" + first_rows(blame, "- ", bullet);
  if (const auto groups = results_at_fault(verdict); !groups.empty()) {
    text += "\n| Case | Verdict | Where | Evidence |\n|---|---|---|---|\n";
    text += first_rows(groups, "\n", [](const AlikeResults& group) {
      const Result& result = *group.example;
      return fmt::format("| {} | {} | {} | {} |\n", table_cell(result.case_name), verdict_and_age(group),
                         table_cell(where_words(group)), table_cell(headline_of(result.detail)));
    });
  }
  text += sections_markdown(change_sections(verdict.setbacks));
  if (verdict.status() != Status::fail || verdict.fail_on.only_new) return text;
  return fmt::format("{}\nFix this, or accept it with {}.\n", text,
                     code_span(shell_command({"warpcheck", "accept", verdict.run.name, "--why", "REASON"})));
}

}  // namespace warpcheck
