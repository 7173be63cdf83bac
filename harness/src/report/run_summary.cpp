#include "report/run_summary.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "model/device_info.hpp"
#include "report/printable.hpp"
#include "report/result_words.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

// The most urgent results are printed last, so that they stay visible on a terminal.
constexpr std::array rising_urgency{Status::built, Status::pass,  Status::skip, Status::xfail,
                                    Status::xpass, Status::flaky, Status::fail, Status::error};
constexpr std::size_t most_groups_a_status = 25;

int urgency_of(Status status) {
  return static_cast<int>(std::ranges::find(rising_urgency, status) - rising_urgency.begin());
}

// Returns the key that groups results. Failures are grouped by case, ignoring parameters, and other results by reason.
std::string likeness_of(const Result& result) {
  if (const TestId id = result.id(); is_unexpected_failure(result.status))
    return TestId{id.without_parameters(), id.test.substr(0, id.test.find('['))}.text();
  // A reason may start with a place in the source, and may name what this lane has.
  static const RE2 particulars(R"(^\S+:\d+: |; this is .*|^toolkit \S+ )", RE2::Latin1);
  std::string reason(first_line(result.detail));
  if (result.status == Status::skip) RE2::GlobalReplace(&reason, particulars, "");
  return reason;
}

std::string some_of(const auto& names, std::size_t most) {
  std::vector<std::string> shown(names.begin(), std::next(names.begin(), std::min(names.size(), most)));
  return join(shown, ", ") + (names.size() > most ? fmt::format(" and {} more", with_commas(names.size() - most)) : "");
}

// Returns the worst status, and the counts as text with the worst status first.
std::pair<Status, std::string> cell_of(const StatusCounts& counts) {
  std::vector<std::string> parts;
  Status worst = Status::skip;
  for (const Status status : {Status::error, Status::fail, Status::flaky, Status::xpass, Status::pass, Status::xfail,
                              Status::built, Status::skip}) {
    if (counts[status] == 0) continue;
    if (parts.empty()) worst = status;
    parts.push_back(fmt::format("{} {}", with_commas(counts[status]), name_of(status)));
  }
  return {worst, parts.empty() ? "-" : join(parts, ", ")};
}

}  // namespace

std::string device_words(const std::string& id, const std::string& name) {
  return id == name ? id : name + " " + short_device(id);
}

void RunSummary::note_duration(const Result& result) {
  constexpr std::size_t most_named = 5;
  constexpr double least_ms = 100;
  if (result.test.empty() || !(result.duration_ms >= least_ms)) return;
  auto own = std::ranges::find(slowest_, result.case_name, &std::pair<double, std::string>::second);
  if (own == slowest_.end()) own = slowest_.emplace(own, 0, result.case_name);
  own->first = std::max(own->first, *result.duration_ms);
  std::ranges::sort(slowest_, std::greater());
  slowest_.resize(std::min(slowest_.size(), most_named));
}

std::string RunSummary::slowest_text(const Style& style) const {
  if (slowest_.size() < 2) return {};
  std::string text = "\nThe slowest tests:\n";
  for (const auto& [milliseconds, name] : slowest_)
    text += style.dim(fmt::format("{:8.1f} s  {}", milliseconds / 1000, printable_line(name))) + "\n";
  return text;
}

void RunSummary::add(const Result& result) {
  note_duration(result);
  ++grid_[result.toolkit][*columns_.emplace(result.device, result.driver).first][result.status];
  has_named_driver_ |= !result.driver_name.empty();
  device_names_.try_emplace(result.device, result.device_name);
  if (result.status == Status::pass || result.status == Status::built) return;
  Group& group = groups_[{urgency_of(result.status), result.cause, likeness_of(result)}];
  // The example is the result that sorts first, so that it does not depend on the order in which results arrive.
  const Result& shown = group.example;
  if (group.results++ == 0 ||
      compare_versions(result.case_name + " " + result.toolkit, shown.case_name + " " + shown.toolkit) < 0) {
    group.example = result;
    std::string().swap(group.example.output);  // clear() would keep the memory
  }
  group.cases.insert(result.case_name);
  if (!result.toolkit.empty()) group.toolkits.insert(result.toolkit);
  group.has_no_toolkit |= result.toolkit.empty() && !result.cc.empty();
  if (!result.arch.empty()) group.archs.insert(result.arch);
  if (!result.device.empty()) group.devices.insert(result.device);
  if (!result.driver.empty()) group.drivers.insert(result.driver);
}

std::string RunSummary::group_text(const Group& group, const Style& style) const {
  const Result& example = group.example;
  const std::string verdict = style.in_colour_of(example.status, verdict_words(example));
  const std::string cases = printable_line(some_of(group.cases, 2));
  const std::string reason = printable_line(shorten(first_line(example.detail), 200));
  if (example.status == Status::skip || example.status == Status::xfail || example.status == Status::pass) {
    return fmt::format("{}  {}: {}\n  {}\n", verdict, counted(group.results, "result"), cases, style.dim(reason));
  }
  std::vector<std::string> where;
  if (!group.toolkits.empty())
    where.push_back("toolkit " + some_of(group.toolkits, 12) + (group.has_no_toolkit ? ", and as installed" : ""));
  if (!group.archs.empty()) where.push_back(some_of(group.archs, 6));
  if (has_named_driver_ && !group.drivers.empty()) where.push_back("driver " + some_of(group.drivers, 6));
  if (group.devices.size() == 1)
    where.push_back(device_words(*group.devices.begin(), device_names_.at(*group.devices.begin())));
  if (group.devices.size() > 1) where.push_back(counted(group.devices.size(), "device"));
  return fmt::format("\n{}  {}\n  {}\n{}\n  {}\n", verdict, style.bold(cases),
                     style.dim(printable_line(join(where, "; "))), indent(printable(example.detail), "  "),
                     style.dim("$ " + printable_line(command_to_rerun(example, rerun_))));
}

std::string RunSummary::grid_text(const Style& style) const {
  std::vector<std::string> rows(grid_.size() + 3);
  const auto add_column = [&](const std::vector<std::pair<std::optional<Status>, std::string>>& cells) {
    std::size_t width = 0;
    for (const auto& cell : cells) width = std::max(width, cell.second.size());
    for (std::size_t n = 0; n < rows.size(); ++n) {
      const auto& [status, text] = cells[n];
      rows[n] += (status ? style.in_colour_of(*status, text) : text) + std::string(width - text.size() + 3, ' ');
    }
  };
  std::vector<std::pair<std::optional<Status>, std::string>> cells{
      {{}, ""}, {{}, has_named_driver_ ? "" : "toolkit"}, {{}, has_named_driver_ ? "toolkit" : ""}};
  for (const auto& row : grid_)
    cells.emplace_back(std::nullopt, row.first.empty() ? "none" : printable_line(row.first));
  add_column(cells);
  for (const Column& column : columns_) {
    const auto& [device, driver] = column;
    const bool is_gpu = !device.empty() && device != cpu_device;
    cells = {{{}, is_gpu ? printable_line(device_names_.at(device)) : ""},
             {{}, device.empty() ? "no device" : short_device(device)},
             {{}, has_named_driver_ && is_gpu ? "driver " + printable_line(driver) : ""}};
    for (const auto& row : grid_)
      cells.emplace_back(cell_of(row.second.contains(column) ? row.second.at(column) : StatusCounts()));
    add_column(cells);
  }
  std::string text;
  for (const std::string& row : rows) {
    if (!trim(row).empty()) text += row.substr(0, row.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string RunSummary::text(const Style& style) const {
  if (grid_.empty()) return {};
  std::string text = slowest_text(style) + (groups_.empty() ? "" : "\n");
  std::map<Status, std::size_t> groups_seen;
  for (const auto& [key, group] : groups_) {
    if (++groups_seen[group.example.status] <= most_groups_a_status) text += group_text(group, style);
  }
  for (const auto& [status, groups] : groups_seen) {
    if (groups <= most_groups_a_status) continue;
    text += fmt::format("\n... and {} more groups of `{}`; `warpcheck show` has them\n", groups - most_groups_a_status,
                        name_of(status));
  }
  return text.substr(text.starts_with("\n\n") ? 1 : 0) + "\n" + grid_text(style);
}

}  // namespace warpcheck
