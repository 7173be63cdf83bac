#include "report/html_report.hpp"

#include <fmt/format.h>
#include <kainjow/mustache.hpp>

#include <algorithm>

#include "history/analysis/run_sides.hpp"
#include "report/html_cases.hpp"
#include "report/html_diff.hpp"
#include "report/html_overview.hpp"
#include "report/printable.hpp"
#include "support/embedded.hpp"
#include "support/files.hpp"

namespace warpcheck {
namespace {

namespace mustache = kainjow::mustache;

// Converts JSON to Mustache data. An empty string becomes false, so that a template section can test for it.
mustache::data template_data(const nlohmann::json& value) {
  if (value.is_boolean()) return value.get<bool>();
  if (value.is_string()) {
    const auto& text = value.get_ref<const std::string&>();
    return text.empty() ? mustache::data(false) : mustache::data(printable_line(text));
  }
  mustache::data data(value.is_array() ? mustache::data::type::list : mustache::data::type::object);
  for (const auto& item : value.items()) {
    if (value.is_array()) {
      data.push_back(template_data(item.value()));
    } else {
      data.set(item.key(), template_data(item.value()));
    }
  }
  return data;
}

std::string report_asset(const std::string& name) { return std::string(embedded_file("runtime/report/" + name)); }

// Returns the comparisons that were asked for, and then that of each toolkit, driver and model with the newest.
std::vector<Diff> upgrades_in(const LaneHistory& history, const HtmlReportOptions& options) {
  std::vector<Diff> upgrades;
  if (history.runs().empty()) return upgrades;
  const RunSides sides(history, history.run_named("latest"));
  for (std::size_t n = 0; n + 1 < options.sides.size(); n += 2)
    upgrades.push_back(sides.compare(options.sides[n], options.sides[n + 1]));
  for (const Factor factor : side_factors) {
    const FactorValues values = sides.values(factor);
    for (const std::string_view value : values) {
      if (value != *values.rbegin()) upgrades.push_back(sides.compare(factor, value, *values.rbegin()));
    }
  }
  return upgrades;
}

// Returns a link to each page.
nlohmann::json write_upgrade_pages(const std::vector<Diff>& upgrades, const fs::path& folder) {
  auto links = nlohmann::json::array();
  const auto name_of_page = [](std::size_t number) { return fmt::format("warpcheck-upgrades/{}.html", number + 1); };
  for (const Diff& upgrade : upgrades) {
    const nlohmann::json data = html_diff(upgrade);
    mustache::data page = template_data(data);
    page.set("style", report_asset("style.css"));
    const std::string name = name_of_page(links.size());
    write_file(folder / name, mustache::mustache(report_asset("upgrade.html")).render(page));
    links.push_back({{"link", name}, {"headline", data["headline"]}, {"kind", data["kind"]}});
  }
  // An earlier report may have had more pages.
  for (std::size_t stale = links.size(); fs::remove(folder / name_of_page(stale));) ++stale;
  return links;
}

}  // namespace

fs::path write_html_report(const LaneHistory& history, const HtmlReportOptions& options) {
  const auto first_run = static_cast<RunIndex>(history.runs().size() - std::min(history.runs().size(), options.runs));
  const Streaks streaks = lane_streaks(history);
  nlohmann::json overview = html_overview(history, streaks, first_run, options);
  overview["upgrades"] = write_upgrade_pages(upgrades_in(history, options), options.folder);
  overview["has_upgrades"] = !overview["upgrades"].empty();
  mustache::data page = template_data(overview);
  page.set("index", script_json(write_html_cases(history, streaks, first_run, options.folder / "warpcheck-cases")));
  page.set("section", mustache::partial([] { return report_asset("section.html"); }));
  page.set("style", report_asset("style.css"));
  page.set("script", report_asset("common.js") + report_asset("nights.js") + report_asset("overview.js") +
                         report_asset("case.js"));
  const fs::path index = options.folder / "index.html";
  write_file(index, mustache::mustache(report_asset("index.html")).render(page));
  return index;
}

}  // namespace warpcheck
