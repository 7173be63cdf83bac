#include "report/html_diff.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/change_sections.hpp"
#include "report/diff_output.hpp"
#include "report/html_overview.hpp"
#include "report/lane_words.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

using nlohmann::json;

// Lays out a bar for each timed lane, on a logarithmic axis on which 1× is in the middle.
json ratio_plot(const Diff& diff) {
  constexpr std::size_t most_bars = 60;
  constexpr double middle = 780;
  constexpr double half_width = 300;
  constexpr int row_height = 20;
  std::vector<TimeRatio> times = diff.times;
  std::ranges::stable_sort(times, std::greater(),
                           [](const TimeRatio& time) { return std::abs(std::log2(time.ratio)); });
  times.resize(std::min(times.size(), most_bars));
  const double octaves = std::max(1.0, std::ceil(std::abs(std::log2(times.front().ratio))));
  std::ranges::stable_sort(times, std::greater(), &TimeRatio::ratio);

  const auto x_of = [&](double ratio) { return middle + half_width * std::log2(ratio) / octaves; };
  const auto number = [](double value) { return fmt::format("{:.1f}", value); };
  json plot{{"height", number(row_height * static_cast<double>(times.size() + 1) + 4)},
            {"is_cut", diff.times.size() > most_bars}};
  for (const double step : {-1.0, -0.5, 0.0, 0.5, 1.0}) {
    const double ratio = std::exp2(step * octaves);
    plot["ticks"].push_back({{"x", number(x_of(ratio))}, {"text", fmt::format("{:.3g}×", ratio)}});
  }
  for (int y = row_height; const TimeRatio& time : times) {
    const Slot slot = without_factor(time.lane.slot, diff.varied);
    const double x = x_of(time.ratio);
    plot["bars"].push_back({{"y", number(y)},
                            {"x", number(std::min(x, middle))},
                            {"width", number(std::max(std::abs(x - middle), 1.0))},
                            {"end", number(std::max(x, middle) + 5)},
                            {"kind", time.is_noise    ? "skip"
                                     : time.ratio > 1 ? "fail"
                                                      : "pass"},
                            {"name", shorten(time.lane.case_name, 44)},
                            {"where", slots_words({&slot})},
                            {"text", fmt::format("{:.2f}×", time.ratio)}});
    y += row_height;
  }
  return plot;
}

}  // namespace

json html_diff(const Diff& diff) {
  constexpr std::size_t most_rows = 300;
  auto sections = json::array();
  for (const ChangeSection& section : change_sections(diff.changes, diff.varied)) {
    auto rows = json::array();
    for (const auto& [name, words, where] : std::span(section.rows).first(std::min(section.rows.size(), most_rows)))
      rows.push_back({{"name", name}, {"link", link_to_case(name)}, {"words", words}, {"where", where}});
    sections.push_back({{"heading", section.heading},
                        {"kind", name_of(section.colour)},
                        {"count", section.extent()},
                        {"open", section.colour != Status::skip && rows.size() <= 20},
                        {"rows", rows},
                        {"rest", section.rows.size() > most_rows}});
  }
  return {{"headline", diff_headline(diff)},
          {"kind", name_of(colour_of(diff))},
          {"footer", diff_footer(diff)},
          {"sections", sections},
          {"plot", diff.times.empty() ? json(false) : ratio_plot(diff)}};
}

}  // namespace warpcheck
