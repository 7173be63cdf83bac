#include "report/case_output.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "history/record/record.hpp"
#include "history/store/lane_history.hpp"
#include "history/store/stored_outputs.hpp"
#include "report/lane_words.hpp"
#include "report/printable.hpp"
#include "report/result_words.hpp"
#include "report/text_table.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

using SamplesByLane = std::map<LaneIndex, std::vector<Cards>>;

// The timeline's character for each status, in the order of `all_statuses`.
constexpr std::string_view status_marks = ".bF~x!sE";
constexpr std::size_t widest_timeline = 60;

std::string coloured_marks(std::string_view marks, const Style& style) {
  std::string text;
  for (const char mark : marks) {
    text += mark == ' ' ? " " : style.in_colour_of(all_statuses.at(status_marks.find(mark)), {&mark, 1});
  }
  return text;
}

// Lanes with the same timeline, shown as one row. They cover every combination of the drivers, devices, archs and
// toolkits in `axes`.
struct TimelineRow {
  std::string marks;
  std::array<std::set<std::string_view>, 4> axes;
  std::vector<LaneIndex> lanes;
};

std::vector<TimelineRow> merged_along(std::size_t axis, const std::vector<TimelineRow>& rows) {
  std::vector<TimelineRow> merged;
  std::map<std::pair<std::string_view, decltype(TimelineRow::axes)>, std::size_t> places;
  for (const TimelineRow& row : rows) {
    auto others = row.axes;
    others.at(axis).clear();
    const auto [place, is_new] = places.try_emplace({row.marks, others}, merged.size());
    TimelineRow& into = is_new ? merged.emplace_back(TimelineRow{row.marks, others}) : merged[place->second];
    into.axes.at(axis).insert(row.axes.at(axis).begin(), row.axes.at(axis).end());
    into.lanes.insert(into.lanes.end(), row.lanes.begin(), row.lanes.end());
  }
  return merged;
}

std::string timelines_text(const LaneHistory& history, const SamplesByLane& lanes, std::span<const RunIndex> runs,
                           const Style& style) {
  std::vector<TimelineRow> rows;
  for (const auto& [lane, samples] : lanes) {
    std::string marks(runs.size(), ' ');
    for (const Cards cards : samples) {
      const LaneSample* sample = &gravest(cards);
      if (sample->run < runs.front()) continue;
      marks[std::ranges::lower_bound(runs, sample->run) - runs.begin()] = status_marks[id_of(sample->status)];
    }
    const StoredSlot& slot = *history.lanes()[lane].slot;
    rows.push_back(
        {marks, {std::set<std::string_view>{slot.driver_name}, {slot.device}, {slot.arch}, {slot.toolkit}}, {lane}});
  }
  std::string text;
  for (const TimelineRow& row : merged_along(3, merged_along(2, merged_along(1, merged_along(0, rows))))) {
    text +=
        fmt::format("  {}  {}\n", coloured_marks(row.marks, style), printable_line(lanes_words(history, row.lanes)));
  }
  return text;
}

// Describes what changed between two consecutive results of a lane, ignoring the revision.
std::string event_words(const LaneHistory& history, const LaneSample& before, const LaneSample& after) {
  std::vector<std::string> news;
  if (before.status != after.status || before.cause != after.cause) {
    news.push_back(fmt::format("{} → {}", name_of(before.status), verdict_words(history.result_of(after))));
  }
  const auto step = [&](std::string_view what, const std::string& from, const std::string& to) {
    if (!from.empty() && !to.empty() && from != to) news.push_back(fmt::format("{} {} → {}", what, from, to));
  };
  const auto differ = [](std::int64_t from, std::int64_t to) { return from != 0 && to != 0 && from != to; };
  step("toolkit", before.environment->toolkit_version, after.environment->toolkit_version);
  step("driver", before.environment->driver, after.environment->driver);
  if (differ(before.case_hash, after.case_hash)) news.emplace_back("the case changed");
  if (differ(before.code_hash, after.code_hash)) news.emplace_back("new machine code");
  return join(news, "; ");
}

std::string events_text(const LaneHistory& history, const SamplesByLane& lanes, const Style& style) {
  std::map<std::pair<RunIndex, std::string>, std::vector<const Slot*>> events;
  for (const auto& [lane, samples] : lanes) {
    for (std::size_t i = 1; i < samples.size(); ++i) {
      for (const LaneSample& card : samples[i]) {
        const auto distance = [&](const LaneSample& older) { return distance_from(card, older); };
        const std::string words = event_words(history, *std::ranges::min_element(samples[i - 1], {}, distance), card);
        if (!words.empty()) events[{card.run, words}].push_back(card.slot);
      }
    }
  }
  TextTable table;
  for (const auto& [event, where] : events) {
    const StoredRun& run = history.runs()[event.first];
    table.add({run.name, run.started.substr(0, run.started.find('T')), slots_words(where), event.second});
  }
  return events.empty() ? "" : fmt::format("\n{}\n", indent(trim(table.text(style)), "  "));
}

std::string case_history_text(const LaneHistory& history, const SamplesByLane& lanes, const Style& style) {
  std::set<RunIndex> seen;
  for (const auto& [lane, samples] : lanes) {
    for (const Cards cards : samples) seen.insert(cards[0].run);
  }
  const std::vector<RunIndex> all(seen.begin(), seen.end());
  const auto runs = std::span(all).last(std::min(all.size(), widest_timeline));
  std::string span = fmt::format("{}{}, {}", runs.size() < all.size() ? "the last " : "", counted(runs.size(), "run"),
                                 history.runs()[runs.front()].name);
  if (runs.size() > 1) span += " to " + history.runs()[runs.back()].name;
  return fmt::format("{}  {}\n{}{}\n", style.bold(printable_line(history.lanes()[lanes.begin()->first].case_name)),
                     style.dim(printable_line(span)), timelines_text(history, lanes, runs, style),
                     events_text(history, lanes, style));
}

std::string full_result_text(const Result& result, bool with_output, const Style& style) {
  const auto line_of = [&](std::initializer_list<std::string_view> names) -> std::string {
    std::vector<std::string> parts;
    for (const std::string_view name : names) {
      const std::string value = field_text(result, *std::ranges::find(result_fields, name, &ResultField::name));
      if (!value.empty()) parts.push_back(fmt::format("{} {}", style.dim(name), printable_line(value)));
    }
    return parts.empty() ? "" : fmt::format("  {}\n", join(parts, "  "));
  };
  std::string text = fmt::format("{}  {}\n", style.in_colour_of(result.status, verdict_words(result)),
                                 style.bold(printable_line(result.case_name)));
  text += line_of({"toolkit", "toolkit_version", "arch", "driver", "kernel_driver"});
  text += line_of({"device", "device_name", "cc", "host", "gpus"});
  text += line_of({"run", "started", "label", "revision"});
  text += line_of({"attempts", "max_ulp", "registers", "spill_bytes", "time_ms", "duration_ms", "gpu_share"});
  text += line_of({"case_hash", "code_hash", "output_hash"});
  if (!result.detail.empty()) text += indent(trim(printable(result.detail)), "  | ") + '\n';
  if (!result.output.empty()) {
    const std::string size = counted(result.output.size(), "byte");
    text += fmt::format("  {} {}{}\n", style.dim("output"), size, with_output ? ":" : "; add --full to print it");
    if (with_output) text += printable(result.output);
    if (!text.ends_with('\n')) text += '\n';
  }
  if (!is_right(result.status)) text += fmt::format("  {}\n", printable_line(command_to_rerun(result)));
  return text;
}

}  // namespace

void print_timelines(const QueryPrinter& out, const LaneHistory& history, const std::vector<LaneSample>& samples) {
  if (out.wants_json()) {
    for (const LaneSample& sample : samples) out.print(record_line(history.result_of(sample)));
    return;
  }
  SamplesByLane lanes;
  std::set<Status> seen;
  const auto lane_in_run = [](const LaneSample& sample) { return std::pair(sample.run, sample.lane); };
  for_each_stretch(samples, lane_in_run, [&](Cards cards) {
    lanes[cards[0].lane].push_back(cards);
    seen.insert(gravest(cards).status);
  });
  while (!lanes.empty()) {
    const auto case_of_first = [&] { return history.lanes()[lanes.begin()->first].case_name; };
    SamplesByLane of_case;
    for (const auto name = case_of_first(); !lanes.empty() && case_of_first() == name;) {
      of_case.insert(lanes.extract(lanes.begin()));
    }
    out.print(case_history_text(history, of_case, out.style()));
  }
  std::vector<std::string> legend;
  legend.reserve(seen.size());
  for (const Status status : seen) legend.push_back(fmt::format("{} {}", status_marks[id_of(status)], name_of(status)));
  out.print(out.style().dim(join(legend, "   ")) + '\n');
}

void print_results(const QueryPrinter& out, const LaneHistory& history, const std::vector<LaneSample>& samples,
                   bool every_output) {
  StoredOutputs outputs(history.database());
  const auto has_output = [&](const LaneSample& sample) { return !outputs.of(history.result_of(sample)).empty(); };
  const bool with_output = every_output || out.wants_json() || std::ranges::count_if(samples, has_output) == 1;
  for (const LaneSample& sample : samples) {
    Result result = history.result_of(sample);
    result.output = outputs.of(result);
    const char* gap = &sample == samples.data() ? "" : "\n";
    out.print(out.wants_json() ? record_line(result) : gap + full_result_text(result, with_output, out.style()));
  }
}

}  // namespace warpcheck
