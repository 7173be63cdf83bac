#include "report/html_report.hpp"

#include <kainjow/mustache.hpp>

#include <algorithm>

#include "report/html_cases.hpp"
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

}  // namespace

fs::path write_html_report(const LaneHistory& history, const HtmlReportOptions& options) {
  const auto first_run = static_cast<RunIndex>(history.runs().size() - std::min(history.runs().size(), options.runs));
  mustache::data page = template_data(html_overview(history, lane_streaks(history), first_run, options.pool));
  page.set("index", script_json(write_html_cases(history, first_run, options.folder / "warpcheck-cases")));
  page.set("section", mustache::partial([] { return report_asset("section.html"); }));
  page.set("style", report_asset("style.css"));
  page.set("script", report_asset("common.js") + report_asset("overview.js") + report_asset("case.js"));
  const fs::path index = options.folder / "index.html";
  write_file(index, mustache::mustache(report_asset("index.html")).render(page));
  return index;
}

}  // namespace warpcheck
