#include "report/flaky_output.hpp"

#include <fmt/format.h>

#include "report/lane_words.hpp"
#include "report/text_table.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

void print_rate_row(const QueryPrinter& out, JsonRow row, const FlakeRate& rate) {
  row.update({{"checked", rate.checked}, {"flaky", rate.flaky}, {"flips", rate.flips}, {"rate", rate.rate()}});
  out.print_row(row);
}

std::string rates_text(const char* heading, const std::vector<FlakeRate>& rates, const Style& style, const auto& name) {
  TextTable table({heading, "rate", "flaky", "flips", "checked"});
  for (const FlakeRate& rate : rates) {
    table.add({name(rate),
               {fmt::format("{:.3g}%", 100 * rate.rate()), Status::flaky},
               with_commas(rate.flaky),
               with_commas(rate.flips),
               with_commas(rate.checked)});
  }
  return table.text(style);
}

}  // namespace

void print_flakiness(const QueryPrinter& out, const LaneHistory& history, const Flakiness& flakiness) {
  if (out.wants_json()) {
    for (const FlakeRate& rate : flakiness.by_case) {
      print_rate_row(out, {{"by", "case"}, {"case_name", rate.name}, {"device", nullptr}}, rate);
    }
    for (const FlakeRate& rate : flakiness.by_device) {
      const StoredEnvironment& place = place_of(history, rate.name);
      print_rate_row(out,
                     {{"by", "device"},
                      {"case_name", nullptr},
                      {"device", rate.name},
                      {"device_name", text_or_null(place.device_name)},
                      {"host", text_or_null(place.host)}},
                     rate);
    }
    return;
  }
  if (flakiness.by_case.empty()) return out.remark("nothing is flaky");
  out.print(rates_text("case", flakiness.by_case, out.style(), [](const FlakeRate& rate) { return rate.name; }));
  if (flakiness.by_device.empty()) return;
  out.print('\n' + rates_text("device", flakiness.by_device, out.style(),
                              [&](const FlakeRate& rate) { return device_words(history, rate.name); }));
}

}  // namespace warpcheck
