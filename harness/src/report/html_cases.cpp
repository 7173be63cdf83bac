#include "report/html_cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "history/store/stored_outputs.hpp"
#include "report/commit_words.hpp"
#include "report/lane_words.hpp"
#include "report/printable.hpp"
#include "report/result_words.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

using nlohmann::json;

// A timeline has one character for each run: the status's id, or a space if there is no result.
char mark_of(Status status) { return static_cast<char>('0' + id_of(status)); }
char graver_mark(char a, char b) {
  return std::ranges::max(a, b, {},
                          [](char mark) { return mark == ' ' ? -1 : gravity_of(all_statuses.at(mark - '0')); });
}

// Returns whether the last run has a pass, and the last verdict before it is a failure.
bool ends_with_a_fix(std::string_view marks) {
  if (marks.back() == ' ' || !is_right(all_statuses.at(marks.back() - '0'))) return false;
  const std::string no_verdict{' ', mark_of(Status::skip), mark_of(Status::error)};
  const std::size_t before = marks.substr(0, marks.size() - 1).find_last_not_of(no_verdict);
  return before != std::string_view::npos && is_steady_failure(all_statuses.at(marks[before] - '0'));
}

// Appends the value with four digits, as in 1234e-3. A report holds millions of times, and printing them as doubles
// would take longer than all the rest.
void append_time(std::string& script, double value) {
  int exponent = 0;
  for (; value < 1000 && exponent > -15; --exponent) value *= 10;
  for (; value >= 10000; ++exponent) value /= 10;
  std::array<char, 16> text{};
  char* end = std::to_chars(text.begin(), text.begin() + 8, std::lround(value)).ptr;
  *end++ = 'e';
  script.append(text.data(), std::to_chars(end, text.end(), exponent).ptr);
}

// A series of values that seldom change, stored as a [run, value] pair for each change.
struct StepSeries {
  void add(std::size_t run, std::optional<std::int64_t> value) {
    if (value != std::exchange(last, value)) steps.push_back({run, value ? json(*value) : json()});
  }

  std::optional<std::int64_t> last;
  json steps = json::array();
};

// The items of a list, one for each run up to the last that has a time.
struct TimeSeries {
  void add(std::size_t run, std::optional<double> milliseconds) {
    if (!milliseconds) return;
    for (; runs < run; ++runs) items += "null,";
    append_time(items, *milliseconds);
    items += ',';
    ++runs;
  }

  std::string items;
  std::size_t runs = 0;
};

struct LaneTimeline {
  std::string marks;
  StepSeries place;
  StepSeries max_ulp;
  StepSeries registers;
  TimeSeries times;
  TimeSeries durations;
  double latest_seconds = 0;
  Status status = Status::pass;
  std::vector<LaneSample> onsets;  // the first result of each stretch of failures
  const StoredEnvironment* environment = nullptr;
  std::vector<LaneSample> latest;  // of each card that has not left
};

struct GridCell {
  StatusCounts counts;
  std::size_t last_run = 0;
};

struct RunTotals {
  StatusCounts counts;
  double seconds = 0;
};

// A flaky test could otherwise fill the folder.
constexpr std::size_t most_earlier_failures = 5;
constexpr std::uint64_t most_earlier_log_bytes = 64 << 20;

class CaseScripts {
 public:
  CaseScripts(const LaneHistory& history, const Streaks& streaks, RunIndex first_run, fs::path folder)
      : history_(history), streaks_(streaks), first_run_(first_run), folder_(std::move(folder)) {
    for (const auto& [id, place] : history.environments()) place_ids_[&place] = id;
  }

  void write_script(std::vector<LaneIndex> lanes) {
    const LaneIndex first = lanes.front();
    std::vector<LaneTimeline> timelines(lanes.back() - first + 1);
    const auto add_to_timeline = [&](Cards cards) {
      add_run(cards, timelines[cards[0].lane - first]);
      return Walk::on;
    };
    std::vector<RunIndex> runs(run_count());
    std::iota(runs.begin(), runs.end(), first_run_);
    // Only tests have durations that are worth the further columns.
    const bool has_tests =
        std::ranges::any_of(lanes, [&](LaneIndex lane) { return !history_.lanes()[lane].id.test.empty(); });
    history_.walk(lanes, runs, has_tests ? SampleColumns::all : SampleColumns::plotted, add_to_timeline);
    std::erase_if(lanes, [&](LaneIndex lane) { return timelines[lane - first].marks.empty(); });
    if (lanes.empty()) return;
    std::string script = "receiveCases({";
    history_.for_each_case(lanes, [&](std::span<const LaneIndex> of_case) {
      script += fmt::format("{}: [", cases_.size());
      cases_.push_back(case_entry(of_case, std::span(timelines).subspan(of_case.front() - first)));
      for (const LaneIndex lane : of_case) script += lane_entry(lane, std::move(timelines[lane - first])) + ",";
      script += "],\n";
    });
    write_file(script_path(), script += "});\n");
    ++scripts_;
  }

  json finish() {
    // Removes the files that an earlier, larger report left in the folder.
    while (fs::remove(script_path())) ++scripts_;
    while (fs::remove(folder_ / log_name())) ++logs_;
    json index{{"runs", json::array()}, {"places", json::object()}, {"cells", json::array()}, {"cases", cases_}};
    for (std::size_t n = 0; n < run_count(); ++n) {
      const StoredRun& run = history_.runs()[first_run_ + n];
      index["runs"].push_back({{"name", run.name},
                               {"started", run.started},
                               {"revision", short_commit(run.revision)},
                               {"jobUrl", run.links.job},
                               {"commitUrl", run.links.commit},
                               {"counts", runs_[n].counts.counts},
                               {"seconds", runs_[n].seconds}});
    }
    for (const auto& [id, place] : history_.environments()) {
      index["places"][std::to_string(id)] = {{"toolkit", place.toolkit_value},
                                             {"driver", place.driver},
                                             {"device", short_device(place.device)},
                                             {"name", place.device_name},
                                             {"host", place.host}};
    }
    for (const auto& [place, cell] : grid_) {
      index["cells"].push_back({{"place", place}, {"counts", cell.counts.counts}, {"lastRun", cell.last_run}});
    }
    return index;
  }

 private:
  std::size_t run_count() const { return history_.runs().size() - first_run_; }
  fs::path script_path() const { return folder_ / fmt::format("{}.js", scripts_); }
  std::string log_name() const { return fmt::format("{}.txt", logs_); }

  // A timeline shows the card that did worst.
  void add_run(Cards cards, LaneTimeline& timeline) {
    for (const Streak& streak : streaks_[cards[0].lane]) {
      if (streak.latest_run == cards[0].run)
        timeline.latest.push_back(*std::ranges::find(cards, streak.slot, &LaneSample::slot));
    }
    const LaneSample& sample = gravest(cards);
    const std::size_t run = sample.run - first_run_;
    timeline.marks.resize(run_count(), ' ');
    timeline.marks[run] = mark_of(sample.status);
    if (sample.environment != std::exchange(timeline.environment, sample.environment))
      timeline.place.add(run, place_ids_.at(sample.environment));
    timeline.max_ulp.add(run, sample.max_ulp);
    timeline.registers.add(run, sample.registers);
    timeline.times.add(run, sample.time_ms);
    const bool is_test = !history_.lanes()[sample.lane].id.test.empty();
    if (is_test) timeline.durations.add(run, sample.duration_ms);
    if (is_test && run + 1 == run_count()) timeline.latest_seconds = sample.duration_ms.value_or(0) / 1000;
    for (const LaneSample& card : cards) {
      if (is_test) runs_[run].seconds += card.duration_ms.value_or(0) / 1000;
      ++runs_[run].counts[card.status];
    }
    if (sample.status != std::exchange(timeline.status, sample.status) && is_unexpected_failure(sample.status))
      timeline.onsets.push_back(sample);
  }

  // The timelines begin with that of the first lane.
  json case_entry(std::span<const LaneIndex> lanes, std::span<const LaneTimeline> timelines) {
    std::string marks(run_count(), ' ');
    double seconds = 0;
    bool has_a_fix = false;
    bool still_fails = false;
    std::map<std::string, std::set<std::int64_t>> places_by_status;
    for (const LaneIndex lane : lanes) {
      const LaneTimeline& timeline = timelines[lane - lanes.front()];
      std::ranges::transform(marks, timeline.marks, marks.begin(), graver_mark);
      seconds = std::max(seconds, timeline.latest_seconds);
      has_a_fix |= ends_with_a_fix(timeline.marks);
      still_fails |= std::ranges::any_of(streaks_[lane], &Streak::is_failing);
      for (const LaneSample& latest : timeline.latest) {
        const std::int64_t place = place_ids_.at(latest.environment);
        ++grid_[place].counts[latest.status];
        grid_[place].last_run = std::max<std::size_t>(grid_[place].last_run, latest.run - first_run_);
        places_by_status[std::string(name_of(latest.status))].insert(place);
      }
    }
    return {{"name", history_.lanes()[lanes.front()].case_name},
            {"script", scripts_},
            {"marks", marks},
            {"fixed", has_a_fix && !still_fails},
            {"seconds", std::round(1000 * seconds) / 1000},
            {"places", places_by_status}};
  }

  json evidence_of(const LaneSample& sample, bool is_latest) {
    const Result result = history_.result_of(history_.sample_at(sample, sample.run));
    json evidence{{"run", sample.run - first_run_},
                  {"latest", is_latest},
                  {"status", name_of(result.status)},
                  {"verdict", verdict_words(result)},
                  {"detail", printable(shorten(result.detail, 4000))},
                  {"rerun", printable_line(command_to_rerun(result))}};
    const std::string output = is_latest || earlier_log_bytes_ < most_earlier_log_bytes ? outputs_.of(result) : "";
    if (output.empty()) return evidence;
    if (!is_latest) earlier_log_bytes_ += output.size();
    // A text file declares its encoding only by this mark.
    write_file(folder_ / log_name(), "\uFEFF" + printable(output));
    evidence["log"] = folder_.filename() / log_name();
    ++logs_;
    return evidence;
  }

  // Returns a JavaScript object, whose lists may end in a comma.
  std::string lane_entry(LaneIndex lane, LaneTimeline timeline) {
    json entry{{"arch", history_.lanes()[lane].slot->arch}, {"marks", timeline.marks}};
    entry["place"] = std::move(timeline.place.steps);
    entry["ulp"] = std::move(timeline.max_ulp.steps);
    entry["registers"] = std::move(timeline.registers.steps);
    const LaneSample* worst = timeline.latest.empty() ? nullptr : &gravest(timeline.latest);
    entry["evidence"] = json::array();
    if (worst != nullptr && worst->status != Status::pass && worst->status != Status::built) {
      entry["evidence"].push_back(evidence_of(*worst, true));
      std::erase_if(timeline.onsets, [&](const LaneSample& onset) { return onset.run == worst->run; });
    }
    for (const LaneSample& onset :
         std::span(timeline.onsets).last(std::min(timeline.onsets.size(), most_earlier_failures)))
      entry["evidence"].push_back(evidence_of(onset, false));
    return fmt::format(R"({{"times":[{}],"durations":[{}],{})", timeline.times.items, timeline.durations.items,
                       script_json(entry).substr(1));
  }

  const LaneHistory& history_;
  const Streaks& streaks_;
  RunIndex first_run_;
  fs::path folder_;
  std::unordered_map<const StoredEnvironment*, std::int64_t> place_ids_;
  std::vector<RunTotals> runs_ = std::vector<RunTotals>(run_count());
  StoredOutputs outputs_{history_.database()};
  std::size_t scripts_ = 0;
  std::size_t logs_ = 0;
  std::uint64_t earlier_log_bytes_ = 0;
  json cases_ = json::array();
  std::map<std::int64_t, GridCell> grid_;
};

}  // namespace

std::string script_json(const json& value) {
  // The output is ASCII, because a script loaded from a file has no declared encoding.
  return replace_all(value.dump(-1, ' ', true, json::error_handler_t::replace), "<", "\\u003c");
}

json write_html_cases(const LaneHistory& history, const Streaks& streaks, RunIndex first_run, const fs::path& folder) {
  CaseScripts scripts(history, streaks, first_run, folder);
  history.for_each_batch(history.chosen_lanes(),
                         [&](const std::vector<LaneIndex>& lanes) { scripts.write_script(lanes); });
  return scripts.finish();
}

}  // namespace warpcheck
