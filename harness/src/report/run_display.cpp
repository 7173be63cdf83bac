#include "report/run_display.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "report/printable.hpp"
#include "report/result_words.hpp"
#include "support/text.hpp"
#include "support/version.hpp"

namespace warpcheck {
namespace {

// A run with more lanes than this lists only the results that need attention.
constexpr std::size_t most_lanes_listed = 60;
constexpr Seconds log_interval(15);

std::string lane_line(const Result& result, const Style& style) {
  std::vector<std::string> where{result.toolkit, result.arch,
                                 result.device.empty() ? "" : device_words(result.device, result.device_name)};
  if (!result.driver_name.empty()) where.push_back("driver " + result.driver);
  if (result.time_ms) where.push_back(fmt::format("{:.4g} ms", *result.time_ms));
  if (result.duration_ms) where.push_back(fmt::format("took {:.3f} s", *result.duration_ms / 1000));
  std::erase(where, "");
  return fmt::format("{} {}  {}\n", style.in_colour_of(result.status, fmt::format("{:<21}", verdict_words(result))),
                     printable_line(result.case_name), style.dim(printable_line(join(where, ", "))));
}

std::string devices_text(const RunPart& part) {
  std::map<std::pair<std::string, std::string>, std::set<std::string, VersionLess>> drivers;  // by name and id
  for (const DeviceInfo& device : part.devices) drivers[{device.name, device.id}].insert(device.driver);
  std::map<std::string, int> kinds;
  for (const auto& [device, own] : drivers) {
    ++kinds[own.contains("") ? device.first
                             : fmt::format("{} (driver{} {})", device.first, own.size() > 1 ? "s" : "",
                                           join({own.begin(), own.end()}, ", "))];
  }
  std::vector<std::string> words;
  for (const auto& [kind, count] : kinds) words.push_back(count == 1 ? kind : fmt::format("{} × {}", count, kind));
  return words.empty() ? "" : ", on " + join(words, " and ");
}

}  // namespace

RunDisplay::RunDisplay(std::FILE* stream, Rerun rerun)
    : stream_(stream), style_(stream), live_(is_terminal(stream)), summary_(std::move(rerun)) {}

void RunDisplay::print(const std::string& text) {
  std::fputs(((live_ ? "\r\x1b[K" : "") + text).c_str(), stream_);
  std::fflush(stream_);
}

void RunDisplay::begin(const RunPart& part, std::size_t cases) {
  std::vector<std::string> names;
  for (const RunPart::UsedToolkit& toolkit : part.toolkits) names.push_back(toolkit.name);
  const std::string toolkits =
      names.empty() ? "no toolkit" : (names.size() == 1 ? "toolkit " : "toolkits ") + join(names, ", ");
  print(style_.bold(printable_line(fmt::format("{} with {}{}", counted(cases, "case"), toolkits, devices_text(part)))) +
        "\n");
}

std::string RunDisplay::progress_text(std::size_t lanes) const {
  return fmt::format("[{}/{}] {:.0f} s  {}", with_commas(counts_.total()),
                     with_commas(std::max(lanes + unplanned_, counts_.total())),
                     Seconds(Clock::now() - started_).count(), counts_.total() == 0 ? "" : counts_.text());
}

bool RunDisplay::needs_line(const Result& result, std::size_t lanes) {
  const auto earlier = provisional_.empty() ? provisional_.end() : provisional_.find(LaneKey::of(result));
  const bool is_first = earlier == provisional_.end();
  const bool had_line = !is_first && earlier->second.has_line;
  bool is_listed = false;
  if (is_first || earlier->second.status != result.status || earlier->second.cause != result.cause) {
    const bool needs_attention =
        is_unexpected_failure(result.status) || result.status == Status::error || result.status == Status::xpass;
    const bool has_room = ++verdicts_seen_[result.status] <= most_lanes_listed;
    // A line that has turned out wrong is always corrected.
    is_listed = had_line || lanes <= most_lanes_listed || (needs_attention && has_room);
  }
  if (result.is_provisional) {
    provisional_[LaneKey::of(result)] = {result.status, result.cause, had_line || is_listed};
  } else if (!is_first) {
    provisional_.erase(earlier);
  }
  return is_listed;
}

void RunDisplay::count(const Result& result, std::size_t carried_over) {
  summary_.add(result);
  ++counts_[result.status];
  if (counts_.total() <= carried_over || (result.test.empty() && suites_.empty())) return;
  const LaneKey suite{std::string(result.id().instance), Slot::of(result)};
  if (suites_.contains(suite)) ++unplanned_;
  if (!result.test.empty()) suites_.insert(suite);
}

void RunDisplay::update(std::span<const Result> results, std::size_t planned, std::size_t carried_over) {
  const std::size_t lanes = planned + carried_over;
  std::string text;
  for (const Result& result : results) {
    if (!result.is_provisional) count(result, carried_over);
    if (needs_line(result, lanes)) text += lane_line(result, style_);
  }
  if (live_) {
    // Line wrapping is turned off for the progress line, so that the next update can overwrite all of it.
    text += "\x1b[?7l" + progress_text(lanes) + "\x1b[?7h";
  } else if (text.empty() && Clock::now() - last_line_ > log_interval) {
    text = progress_text(lanes) + "\n";
  }
  if (text.empty()) return;
  last_line_ = Clock::now();
  print(text);
}

void RunDisplay::end(const RunPart& part) {
  std::string text = summary_.text(style_) + "\n";
  if (!part.devices.empty() && std::ranges::all_of(part.devices, &DeviceInfo::is_cpu)) {
    text += "The only device was the CPU. A pass there says nothing about a toolkit's code, a GPU or data races.\n";
  }
  text += style_.bold(counts_.text());
  text += fmt::format(" in {:.1f} s; run {}\n", Seconds(Clock::now() - started_).count(), printable_line(part.run));
  print(text);
}

}  // namespace warpcheck
