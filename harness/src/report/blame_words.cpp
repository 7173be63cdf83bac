#include "report/blame_words.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/commit_words.hpp"
#include "report/lane_words.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

// The good versions on either side of an unbroken range of bad ones.
struct VersionSpan {
  bool unbroken = false;
  std::string_view last_good;
  std::string_view next_good;
};

VersionSpan span_among(const FactorValues& bad, const FactorValues& good) {
  const auto above = good.upper_bound(*bad.begin());
  if (above != good.upper_bound(*bad.rbegin())) return {};
  return {true, above == good.begin() ? "" : *std::prev(above), above == good.end() ? "" : *above};
}

std::string versions_words(const FactorValues& bad, const FactorValues& good) {
  const VersionSpan span = span_among(bad, good);
  if (bad.size() == 1 || !span.unbroken || good.empty()) return listed({bad.begin(), bad.end()});
  if (span.next_good.empty()) return fmt::format("{} and later", *bad.begin());
  if (span.last_good.empty()) return fmt::format("{} and earlier", *bad.rbegin());
  return fmt::format("{} to {}", *bad.begin(), *bad.rbegin());
}

std::string factor_words(const LaneHistory& history, Factor factor, const FactorValues& bad, const FactorValues& good) {
  std::vector<std::string> names(bad.begin(), bad.end());
  switch (factor) {
    case Factor::toolkit: return "with toolkit " + versions_words(bad, good);
    case Factor::driver: return "under driver " + versions_words(bad, good);
    case Factor::arch: return "for arch " + listed(names);
    case Factor::device_name: return "on the GPU model " + listed(names);
    case Factor::case_hash: return "since the case was changed";
    case Factor::params:
    case Factor::packages: return "with " + listed(names);
    case Factor::revision: return "since commit " + short_commit(names[0]);
    case Factor::device: break;
  }
  for (std::string& name : names) name = device_words(history, name);
  return fmt::format("on {} {}", names.size() == 1 ? "the one card" : "the cards", listed(names, 4));
}

std::string condition_words(const LaneHistory& history, const BlameGroup& group, const Separation& explanation) {
  const auto words_for = [&](const std::set<FactorSetting>& bad) {
    std::vector<std::string> parts;
    parts.reserve(explanation.factors.size());
    for (const Factor factor : explanation.factors) {
      parts.push_back(factor_words(history, factor, values_of(bad, factor), group.good_values(explanation, factor)));
    }
    return join(parts, " ");
  };
  if (explanation.is_product()) return words_for(explanation.bad);
  std::vector<std::string> combinations;
  combinations.reserve(explanation.bad.size());
  for (const FactorSetting& setting : explanation.bad) combinations.push_back(words_for({setting}));
  return listed(combinations, 4);
}

std::string spread_words(const BlameGroup& group) {
  const std::size_t failing = values_of(group.failures, Factor::device).size();
  FactorValues all = values_of(group.failures, Factor::device);
  all.merge(values_of(group.passes, Factor::device));
  if (failing == 0) return "";
  if (all.size() == 1) return all.contains(cpu_device) ? " on the CPU" : " on the only GPU";
  return failing == all.size() ? fmt::format(" on all {} GPUs", failing)
                               : fmt::format(" on {} of {} GPUs", failing, all.size());
}

void add_good_clauses(const BlameGroup& group, const Separation& explanation, std::vector<std::string>& clauses) {
  for (const Factor factor : explanation.factors) {
    const FactorValues good = group.good_values(explanation, factor);
    if (good.empty() || factor == Factor::case_hash || factor == Factor::revision) continue;
    const VersionSpan span = span_among(values_of(explanation.bad, factor), good);
    if (factor == Factor::device) {
      clauses.push_back("passes on " + counted(good.size(), "other"));
    } else if ((factor == Factor::toolkit || factor == Factor::driver) && span.unbroken) {
      if (!span.last_good.empty()) clauses.push_back(fmt::format("last good {}", span.last_good));
      if (!span.next_good.empty()) clauses.push_back(fmt::format("passes with {}", span.next_good));
    } else {
      clauses.push_back("passes with " + listed({good.begin(), good.end()}, 4));
    }
  }
}

std::string factor_names(const Separation& separation) {
  std::vector<std::string> names;
  names.reserve(separation.factors.size());
  for (const Factor factor : separation.factors) names.emplace_back(name_of(factor));
  return names.empty() ? "something unrecorded" : join(names, "+");
}

std::string_view toolkit_named_by(const LaneHistory& history, std::string_view value) {
  for (const auto& [id, place] : history.environments()) {
    if (place.toolkit_value == value) return place.toolkit;
  }
  return value;
}

std::string command_for(const char* command, const BlameGroup& group) {
  return shell_command({"warpcheck", command, std::string(group.cases.front())});
}

// Returns the last good and the first bad commit, if a commit may be to blame.
std::optional<std::pair<std::string, std::string>> commits_of(const LaneHistory& history, const BlameGroup& group) {
  const auto is_of_commits = [](const Separation& it) {
    return it.involves(Factor::revision) || it.involves(Factor::case_hash);
  };
  if (!group.last_good || !(is_of_commits(group.separation) || std::ranges::any_of(group.rivals, is_of_commits)))
    return {};
  const std::string& good = history.runs()[*group.last_good].revision;
  const std::string& bad = history.runs()[*group.broke_in].revision;
  return good.empty() || bad.empty() || good == bad ? std::nullopt : std::optional(std::pair(good, bad));
}

// Suggests a run that would decide between the group's explanation and `rival`. The run repeats a failing lane, with a
// good value for a factor that only one of the two explanations involves.
std::string deciding_run(const LaneHistory& history, const BlameGroup& group, const Separation& rival) {
  const StoredLane& lane = history.lanes()[group.lanes.front().lane];
  StoredSlot slot = *group.lanes.front().slot;
  const auto is_in_doubt = [&](Factor factor) { return group.separation.involves(factor) != rival.involves(factor); };
  if (is_in_doubt(Factor::revision)) return "run: " + command_for("bisect", group);
  if (group.tally.passed > 0 && rival.factors.empty() != group.separation.factors.empty())
    return "run: " + command_for("triage", group);
  const auto good_value = [&](Factor factor) -> std::string {
    if (!is_in_doubt(factor)) return "";
    const FactorValues good = group.good_values(rival.involves(factor) ? rival : group.separation, factor);
    return good.empty() ? "" : std::string(*good.rbegin());
  };
  std::string first;
  if (group.separation.involves(Factor::packages) || rival.involves(Factor::packages)) {
    const FactorValues good =
        group.good_values(rival.involves(Factor::packages) ? rival : group.separation, Factor::packages);
    first = fmt::format("install {} and ", listed({good.begin(), good.end()}));
  } else if (const auto toolkit = good_value(Factor::toolkit); !toolkit.empty()) {
    slot.toolkit = toolkit_named_by(history, toolkit);
  } else if (const auto hash = good_value(Factor::case_hash); !hash.empty()) {
    first = fmt::format("go back to the case as it passed (case_hash {}) and ", hash);
  } else if (const auto driver = good_value(Factor::driver); !driver.empty()) {
    // A newer driver needs only its libraries, but an older one must be installed in full.
    const auto is_failing_one = [&](const FactorSetting& failure) {
      return VersionLess()(driver, failure[Factor::driver]);
    };
    if (slot.driver_name.empty() && std::ranges::any_of(group.failures, is_failing_one)) {
      first = fmt::format("install driver {} for {} and ", driver, device_words(history, slot.device));
    } else {
      slot.driver_name = driver;
    }
  } else if (const auto arch = good_value(Factor::arch); !arch.empty()) {
    // Only PTX for the older of the two archs loads on both kinds of GPU.
    const bool failing_is_older = VersionLess()(slot.arch, arch);
    slot.arch = slot.device.empty() ? arch : replace_all(failing_is_older ? slot.arch : arch, "sm_", "compute_");
    if (!slot.device.empty()) slot.device = "gpu";
  } else {
    slot.device = place_of(history, slot.device).device_name;
    first = fmt::format("find another {} and ", slot.device);
  }
  std::vector<std::string> words{"warpcheck", "run", std::string(lane.case_name)};
  if (!slot.toolkit.empty()) words.insert(words.end(), {"--toolkit", slot.toolkit});
  if (!slot.arch.empty()) words.insert(words.end(), {"--arch", slot.arch});
  if (!slot.device.empty()) words.insert(words.end(), {"--device", slot.device});
  if (!slot.driver_name.empty()) words.insert(words.end(), {"--driver", slot.driver_name});
  return fmt::format("{}run: {}", first, shell_command(words));
}

}  // namespace

std::string blame_sentence(const LaneHistory& history, const BlameGroup& group, const Separation& explanation) {
  std::vector<std::string> clauses;
  const auto [failed, passed] = group.tally;
  const std::string how_often = passed > 0 ? fmt::format("in {} of {} results", failed, failed + passed) : "";
  if (!explanation.factors.empty()) {
    clauses.push_back(fmt::format("fails {}{}{}",
                                  passed > 0    ? how_often + ' '
                                  : group.exact ? ""
                                                : "in scattered lanes, all ",
                                  condition_words(history, group, explanation),
                                  explanation.involves(Factor::device) ? "" : spread_words(group)));
    add_good_clauses(group, explanation, clauses);
  } else if (passed > 0) {
    clauses.push_back(fmt::format("fails {}{}, and no factor stands out", how_often, spread_words(group)));
  } else if (group.passes.empty()) {
    clauses.push_back(fmt::format("fails in every lane{}, so no factor stands out", spread_words(group)));
  } else if (const FactorValues good = values_of(group.passes, Factor::toolkit);
             !good.empty() && values_of(group.failures, Factor::toolkit).empty()) {
    clauses.push_back("fails as it is installed; passes with toolkit " + listed({good.begin(), good.end()}, 4));
  } else {
    clauses.emplace_back("fails, but nothing recorded tells the failures from the passes");
  }
  if (group.broke_in) clauses.push_back("first failed in run " + history.runs()[*group.broke_in].name);
  const bool about_a_card = explanation.involves(Factor::device) || explanation.involves(Factor::arch) ||
                            explanation.involves(Factor::device_name);
  if (group.code != CodeChange::unknown && !about_a_card) {
    clauses.emplace_back(group.code == CodeChange::changed ? "the machine code changed"
                                                           : "the machine code is the same");
  }
  return join(clauses, "; ");
}

std::string blame_doubt(const LaneHistory& history, const BlameGroup& group) {
  if (group.rivals.empty()) return "";
  std::vector<std::string> rivals;
  rivals.reserve(group.rivals.size());
  for (const Separation& rival : group.rivals) {
    rivals.push_back(factor_names(rival));
    if (!rival.factors.empty()) rivals.back() += fmt::format(" ({})", condition_words(history, group, rival));
  }
  // One bisection tells a commit from all the rest.
  const auto commit =
      std::ranges::find_if(group.rivals, [](const Separation& it) { return it.involves(Factor::revision); });
  return fmt::format("the data cannot tell {} from {}; to tell them apart, {}", factor_names(group.separation),
                     join(rivals, " or "),
                     deciding_run(history, group, commit != group.rivals.end() ? *commit : group.rivals.front()));
}

std::vector<std::string> blame_notes(const LaneHistory& history, const BlameGroup& group) {
  std::vector<std::string> notes;
  const auto commits = commits_of(history, group);
  if (commits) {
    const auto& [good, bad] = *commits;
    notes.push_back(fmt::format("last good commit {}, first bad {}", short_commit(good), short_commit(bad)));
    for (const std::string& line : commit_lines(good, bad)) notes.push_back("  " + line);
  }
  if (!group.rivals.empty()) {
    notes.push_back(blame_doubt(history, group));
  } else if (commits) {
    notes.push_back("to find the commit, run: " + command_for("bisect", group));
  }
  if (group.tally.failed > 0 && group.rivals.empty() && !group.separation.involves(Factor::device))
    notes.push_back("to see whether an earlier test or a race makes it fail, run: " + command_for("triage", group));
  return notes;
}

std::string blame_extent(const BlameGroup& group) {
  return fmt::format(
      "{} ({})",
      tests_in_lanes(group.cases.size(), group.lanes.size(), group.known ? "known failing test" : "failing test"),
      listed({group.cases.begin(), group.cases.end()}, 4));
}

}  // namespace warpcheck
