#include "report/html_overview.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "history/analysis/flakiness.hpp"
#include "history/analysis/regressions.hpp"
#include "report/blame_words.hpp"
#include "report/commit_words.hpp"
#include "report/drift_output.hpp"
#include "report/lane_words.hpp"
#include "report/regressions_output.hpp"
#include "report/result_words.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

using nlohmann::json;

constexpr std::size_t most_cards = 60;
constexpr std::size_t most_links = 12;

json finding_card(const std::string& title, const std::string& note, std::span<const std::string_view> cases) {
  auto links = json::array();
  for (const std::string_view name : cases.first(std::min(cases.size(), most_links))) {
    links.push_back({{"name", name}, {"link", link_to_case(name)}});
  }
  const std::string more = cases.size() > most_links ? fmt::format("and {} more", cases.size() - most_links) : "";
  return {{"title", title},         {"note", note},   {"evidence", ""},
          {"notes", json::array()}, {"cases", links}, {"more", more}};
}

class OverviewSections {
 public:
  enum class Shown { open, folded };

  void add(const char* heading, const char* kind, const char* command, std::vector<json> cards, Shown shown) {
    if (cards.empty()) return;
    const std::size_t count = cards.size();
    cards.resize(std::min(count, most_cards));
    sections.push_back({{"heading", heading},
                        {"kind", kind},
                        {"count", with_commas(count)},
                        {"open", shown == Shown::open},
                        {"cards", cards},
                        {"rest", count > most_cards ? fmt::format("warpcheck {} lists the rest.", command) : ""}});
  }

  json sections = json::array();
};

using Shown = OverviewSections::Shown;

// Returns true if a lane first failed in the latest run, not counting known failures.
bool add_blame_sections(const LaneHistory& history, const Streaks& streaks, OverviewSections& page) {
  std::vector<json> fresh;
  std::vector<json> standing;
  std::vector<json> known;
  for (const BlameGroup& group : find_blame(history, streaks)) {
    const auto is_new = [&](const Streak& streak) { return streak.first_bad == history.runs().size() - 1; };
    const std::size_t newly = std::ranges::count_if(group.lanes, is_new);
    std::string note = tests_in_lanes(group.cases.size(), group.lanes.size());
    if (newly > 0 && newly < group.lanes.size()) note += fmt::format(", new in {}", counted(newly, "lane"));
    json card = finding_card(blame_sentence(history, group, group.separation), note, group.cases);
    card["notes"] = blame_notes(history, group);
    const Streak& example = *std::ranges::max_element(group.lanes, {}, &Streak::first_bad);
    if (example.is_failing() && !group.known) {
      const Result failure = history.result_of(history.sample_at(example, *example.verdict_run));
      const StoredRun& first = history.runs()[example.first_bad.value_or(*example.verdict_run)];
      card["evidence"] = headline_of(failure.detail);
      card["notes"].push_back(fmt::format("{} has failed since {}; to see it again, run: {}", failure.case_name,
                                          first.started.substr(0, first.started.find('T')), command_to_rerun(failure)));
    }
    (group.known ? known : newly > 0 ? fresh : standing).push_back(std::move(card));
  }
  page.add("Newly broken", "fail", "blame", fresh, Shown::open);
  page.add("Still failing", "fail", "blame", standing, Shown::open);
  page.add("Known failures", "xfail", "blame", known, Shown::folded);
  return !fresh.empty();
}

void add_regression_sections(std::vector<LaneChange> regressions, OverviewSections& page) {
  // The sections of `blame` have these.
  std::erase_if(regressions, [](const LaneChange& change) { return change.setback == Setback::new_failure; });
  std::map<Setback, std::vector<json>> cards;
  for (const RegressionGroup& group : group_regressions(regressions)) {
    const LaneChange& example = *group.example;
    std::string note = fmt::format("{} · since {}", slots_words(group.slots), example.first_bad);
    if (!example.changed.empty()) note += fmt::format(" · changed: {}", difference_words(example.changed));
    cards[example.setback].push_back(finding_card(group.detail, note, group.cases));
  }
  page.add("Failing again after a fix", "fail", "regressions", cards[Setback::relapse], Shown::open);
  page.add("Lost coverage", "error", "regressions", cards[Setback::coverage], Shown::open);
  page.add("Slower", "flaky", "regressions", cards[Setback::slower], Shown::open);
  page.add("More registers or spills", "flaky", "regressions", cards[Setback::resources], Shown::folded);
}

void add_drift_section(const LaneHistory& history, OverviewSections& page) {
  std::vector<json> cards;
  for_each_stretch(find_drift(history), drift_cause_words, [&](std::span<const Drift> alike) {
    std::vector<std::string_view> cases;
    for (const Drift& drift : alike) cases.push_back(drift.case_name);
    cards.push_back(finding_card(drift_cause_words(alike.front()), counted(cases.size(), "case"), cases));
  });
  page.add("Outputs that changed while passing", "xpass", "drift", cards, Shown::folded);
}

void add_flaky_section(const LaneHistory& history, RunIndex first_run, OverviewSections& page) {
  const Flakiness flakiness = measure_flakiness(history, history.runs().size() - first_run);
  const auto words = [](const FlakeRate& rate) {
    return fmt::format("{:.3g}% of {}", 100 * rate.rate(), counted(rate.checked, "result"));
  };
  std::vector<json> cards;
  cards.reserve(flakiness.by_device.size() + flakiness.by_case.size());
  for (const FlakeRate& rate : flakiness.by_device) {
    cards.push_back(finding_card(words(rate), device_words(history, rate.name), {}));
  }
  for (const FlakeRate& rate : flakiness.by_case) cards.push_back(finding_card(words(rate), "", {&rate.name, 1}));
  page.add("Flaky", "flaky", "flaky", cards, Shown::folded);
}

json run_banner(const RunVerdict& verdict) {
  const StoredRun& run = verdict.run;
  const Status colour = verdict.status();
  auto counts = json::array();
  for (const Status status : all_statuses) {
    if (run.counts[status] > 0)
      counts.push_back({{"status", name_of(status)}, {"count", with_commas(run.counts[status])}});
  }
  return {{"name", run.name},
          {"started", run.started},
          {"label", run.label},
          {"revision", run.revision},
          {"job_url", run.links.job},
          {"commit_url", run.links.commit},
          {"kind", name_of(colour)},
          {"verdict", colour == Status::error  ? "incomplete"
                      : colour == Status::pass ? "passed"
                                               : "failed"},
          {"counts", counts},
          {"gaps", verdict.gaps}};
}

}  // namespace

json html_overview(const LaneHistory& history, const Streaks& streaks, RunIndex first_run,
                   const HtmlReportOptions& options) {
  if (history.runs().empty()) return json::object();
  OverviewSections page;
  const bool has_news = add_blame_sections(history, streaks, page);
  add_regression_sections(find_regressions(history, streaks, *options.accepted), page);
  add_drift_section(history, page);
  add_flaky_section(history, first_run, page);
  return {{"run", run_banner(options.verdict)}, {"quiet", !has_news}, {"sections", page.sections}};
}

std::string link_to_case(std::string_view text) {
  std::string escaped = "#case=";
  for (const unsigned char c : text) {
    escaped +=
        std::isalnum(c) != 0 || c == '/' || c == '-' ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return escaped;
}

}  // namespace warpcheck
