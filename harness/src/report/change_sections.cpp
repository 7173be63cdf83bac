#include "report/change_sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <set>

#include "report/lane_words.hpp"
#include "report/markdown.hpp"
#include "report/result_words.hpp"
#include "report/text_table.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

enum class Sort { broke, relapse, lost, slower, grown, output, mended, faster, gained, resources, status };

ChangeSection blank_section(Sort sort) {
  static const auto sections = std::to_array<ChangeSection>({
      {"broke", Status::fail, Setback::new_failure},
      {"failing again after a fix", Status::fail, Setback::relapse},
      {"no longer checked", Status::error, Setback::coverage},
      {"slower", Status::flaky, Setback::slower},
      {"with more registers or spills", Status::flaky, Setback::resources},
      {"with other bits", Status::xpass, Setback::drift},
      {"fixed", Status::pass},
      {"faster", Status::pass},
      {"newly checked", Status::pass},
      {"with fewer registers or spills, or about as many", Status::skip},
      {"with another status", Status::skip},
  });
  return sections.at(static_cast<std::size_t>(sort));
}

Sort sort_of(const LaneChange& change) {
  if (change.setback == Setback::relapse) return Sort::relapse;
  if (change.setback == Setback::coverage) return Sort::lost;
  if (change.kind == LaneChangeKind::broke || change.setback == Setback::new_failure) return Sort::broke;
  if (change.kind == LaneChangeKind::resources)
    return change.setback == Setback::resources ? Sort::grown : Sort::resources;
  if (change.kind == LaneChangeKind::slower) return Sort::slower;
  if (change.kind == LaneChangeKind::faster) return Sort::faster;
  if (change.kind == LaneChangeKind::output) return Sort::output;
  if (change.kind == LaneChangeKind::mended) return Sort::mended;
  const auto was_checked = [](const std::optional<Result>& result) { return result && is_checked(result->status); };
  return was_checked(change.after) && !was_checked(change.before) ? Sort::gained : Sort::status;
}

// Orders the changes of one sort. Any spill counts for more than registers, and a failure for more than a known one.
std::pair<double, double> size_of_change(const LaneChange* change) {
  if (change->kind < LaneChangeKind::output) return {change->setback == Setback::none ? 0 : 1, 0};
  const auto step = [&](auto field) {
    return std::abs(static_cast<double>((*change->after.*field).value_or(0)) -
                    static_cast<double>((*change->before.*field).value_or(0)));
  };
  if (change->kind == LaneChangeKind::output) return {step(&Result::max_ulp), 0};
  if (change->kind == LaneChangeKind::resources) return {step(&Result::spill_bytes), step(&Result::registers)};
  return {std::abs(std::log(*change->after->time_ms / *change->before->time_ms)), 0};
}

std::span<const std::array<std::string, 3>> first_rows_of(const ChangeSection& section) {
  return std::span(section.rows)
      .first(std::min<std::size_t>(section.rows.size(), section.colour == Status::skip ? 5 : 20));
}

std::string rest_words(const ChangeSection& section, std::string_view lead) {
  const std::size_t rest = section.rows.size() - first_rows_of(section).size();
  return rest == 0 ? "" : fmt::format("{}and {} more\n", lead, with_commas(rest));
}

}  // namespace

std::string change_words(const LaneChange& change) {
  if (!change.before && !change.after) return change.detail;
  if (!change.before && change.kind == LaneChangeKind::broke) return verdict_words(*change.after);
  const auto verdict = [](const std::optional<Result>& result) { return result ? verdict_words(*result) : "absent"; };
  if (change.kind < LaneChangeKind::output)
    return fmt::format("{} → {}", verdict(change.before), verdict(change.after));
  const Result& a = *change.before;
  const Result& b = *change.after;
  if (change.kind == LaneChangeKind::output)
    return a.max_ulp && b.max_ulp ? fmt::format("{} → {} ulp", *a.max_ulp, *b.max_ulp) : "";
  if (change.kind != LaneChangeKind::resources)
    return fmt::format("{:.2f}× the time, {:.4g} → {:.4g} ms", *b.time_ms / *a.time_ms, *a.time_ms, *b.time_ms);
  std::vector<std::string> steps;
  for (const auto& [field, unit] :
       {std::pair(&Result::registers, "registers"), std::pair(&Result::spill_bytes, "bytes spilled")}) {
    if (a.*field && b.*field && a.*field != b.*field)
      steps.push_back(fmt::format("{} → {} {}", *(a.*field), *(b.*field), unit));
  }
  return join(steps, ", ");
}

Slot without_factor(Slot slot, std::optional<Factor> varied) {
  if (varied)
    (varied == Factor::toolkit ? slot.toolkit : varied == Factor::driver ? slot.driver_name : slot.device).clear();
  return slot;
}

std::vector<ChangeSection> change_sections(const std::vector<LaneChange>& changes, std::optional<Factor> varied) {
  std::map<Sort, std::vector<const LaneChange*>> by_sort;
  for (const LaneChange& change : changes) by_sort[sort_of(change)].push_back(&change);
  std::vector<ChangeSection> sections;
  for (auto& [sort, members] : by_sort) {
    std::ranges::stable_sort(members, std::greater(), size_of_change);
    ChangeSection& section = sections.emplace_back(blank_section(sort));
    std::deque<Slot> slots;
    std::map<std::pair<std::string_view, std::string>, std::vector<const Slot*>> alike;
    std::set<std::string_view> cases;
    for (const LaneChange* change : members) {
      const std::string since = change->is_standing ? ", since run " + change->first_bad : "";
      const auto [row, is_new] = alike.try_emplace({change->lane.case_name, change_words(*change) + since});
      if (is_new) section.rows.push_back({change->lane.case_name, row->first.second});
      row->second.push_back(&slots.emplace_back(without_factor(change->lane.slot, varied)));
      cases.insert(change->lane.case_name);
    }
    for (auto& [name, words, where] : section.rows) where = slots_words(alike.at({name, words}));
    section.lanes = members.size();
    section.cases = cases.size();
  }
  return sections;
}

std::string sections_text(const std::vector<ChangeSection>& sections, const Style& style) {
  std::string text;
  for (const ChangeSection& section : sections) {
    TextTable table;
    for (const auto& [name, words, where] : first_rows_of(section)) table.add({name, words, where});
    text += fmt::format("\n{}: {}\n{}\n{}", style.in_colour_of(section.colour, section.heading), section.extent(),
                        indent(trim(table.text(style)), "  "), rest_words(section, "  "));
  }
  return text;
}

std::string sections_markdown(const std::vector<ChangeSection>& sections) {
  std::string text;
  for (const ChangeSection& section : sections) {
    text += fmt::format("\n**{} {}**\n\n| Case | Change | Where |\n|---|---|---|\n", section.extent(), section.heading);
    for (const auto& [name, words, where] : first_rows_of(section))
      text += fmt::format("| {} | {} | {} |\n", table_cell(name), table_cell(words), table_cell(where));
    text += rest_words(section, "\n");
  }
  return text;
}

}  // namespace warpcheck
