#include "report/blame_output.hpp"

#include <fmt/format.h>

#include "report/blame_words.hpp"
#include "report/printable.hpp"

namespace warpcheck {
namespace {

JsonRow blame_row(const LaneHistory& history, const BlameGroup& group, const Separation& explanation,
                  std::size_t number) {
  auto factors = JsonRow::array();
  auto bad = JsonRow::object();
  auto good = JsonRow::object();
  for (const Factor factor : explanation.factors) {
    const std::string name(name_of(factor));
    factors.push_back(name);
    bad[name] = values_of(explanation.bad, factor);
    good[name] = group.good_values(explanation, factor);
  }
  return {{"factors", factors},
          {"bad", bad},
          {"good", good},
          {"cases", group.cases},
          {"group", number},
          {"failures", group.lanes.size()},
          {"known", group.known},
          {"exact", group.exact && !explanation.factors.empty()},
          {"first_bad_run", group.broke_in ? JsonRow(history.runs()[*group.broke_in].name) : JsonRow()},
          {"last_good_run", group.last_good ? JsonRow(history.runs()[*group.last_good].name) : JsonRow()},
          {"summary", blame_sentence(history, group, explanation)},
          {"doubt", text_or_null(blame_doubt(history, group))}};
}

}  // namespace

void print_blame(const QueryPrinter& out, const LaneHistory& history, const std::vector<BlameGroup>& groups) {
  std::size_t number = 0;
  for (const BlameGroup& group : groups) {
    ++number;
    if (out.wants_json()) {
      out.print_row(blame_row(history, group, group.separation, number));
      for (const Separation& rival : group.rivals) out.print_row(blame_row(history, group, rival, number));
      continue;
    }
    const std::string sentence = printable_line(blame_sentence(history, group, group.separation));
    out.print(fmt::format("{}{}\n  {}\n", number > 1 ? "\n" : "", printable_line(blame_extent(group)),
                          out.style().in_colour_of(group.known ? Status::xfail : Status::fail, sentence)));
    for (const std::string& note : blame_notes(history, group)) out.print(fmt::format("  {}\n", printable_line(note)));
  }
}

}  // namespace warpcheck
