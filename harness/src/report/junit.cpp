#include "report/junit.hpp"

#include <fmt/format.h>
#include <pugixml.hpp>

#include <algorithm>
#include <map>
#include <sstream>
#include <tuple>

#include "history/store/stored_outputs.hpp"
#include "model/lane_key.hpp"
#include "report/change_sections.hpp"
#include "report/printable.hpp"
#include "report/result_words.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

// GitLab drops a report of 30 MB, so each result's detail and output are truncated. The more results that did not pass,
// the less of this budget each gets.
constexpr std::size_t evidence_budget = 8 << 20;
constexpr std::size_t longest_evidence = 8000;
constexpr std::size_t longest_message = 200;
// For the same reason, a large run lists only its first failures and errors one by one. Its other results are counted,
// as one test for each case, slot and status.
constexpr std::uint64_t large_run = 30'000;
constexpr std::uint64_t most_listed_faults = 10'000;

void set_attribute(pugi::xml_node node, const char* name, std::string_view value) {
  node.append_attribute(name) = printable_line(value).c_str();
}

struct JunitCounts {
  std::uint64_t tests = 0;
  std::uint64_t failures = 0;
  std::uint64_t errors = 0;
  std::uint64_t skipped = 0;
  double seconds = 0;

  void add(std::string_view element, double time) {
    ++tests;
    failures += element == "failure" ? 1 : 0;
    errors += element == "error" ? 1 : 0;
    skipped += element == "skipped" ? 1 : 0;
    seconds += time;
  }

  void write(pugi::xml_node node) const {
    node.append_attribute("tests") = tests;
    node.append_attribute("failures") = failures;
    node.append_attribute("errors") = errors;
    node.append_attribute("skipped") = skipped;
    set_attribute(node, "time", fmt::format("{:.6f}", seconds));
  }
};

// Replaces dots and drops the parameters, which may contain dots, because Jenkins splits a class name at its last dot.
std::string class_name_of(const Result& result) {
  return replace_all(std::string(result.id().without_parameters()), ".", "_");
}

class JunitDocument {
 public:
  JunitDocument(const HistoryDatabase& database, const RunVerdict& verdict)
      : verdict_(verdict), outputs_(database), root_(document_.append_child("testsuites")) {
    set_attribute(root_, "name", "warpcheck " + verdict.run.name);
    const std::uint64_t explained = verdict.run.counts.total() - verdict.run.counts[Status::pass];
    evidence_limit_ = std::clamp(evidence_budget / (explained + 1), longest_message, longest_evidence);
    const StatusCounts& counts = verdict.run.counts;
    const std::uint64_t faults = counts[Status::fail] + counts[Status::flaky] + counts[Status::error];
    fault_budget_ = evidence_budget / std::clamp<std::uint64_t>(faults, 1, most_listed_faults);
    for (const Result& failure : verdict.old_failures) {
      if (verdict.fail_on.only_new) forgiven_.insert(LaneKey::of(failure));
    }
  }

  void add(const Result& result) {
    const std::string slot = Slot::of(result).text();
    const bool is_forgiven = is_unexpected_failure(result.status) && forgiven_.contains(LaneKey::of(result));
    const char* element = is_forgiven ? "skipped" : element_for(result.status);
    const bool is_fault = !is_forgiven && (is_unexpected_failure(result.status) || result.status == Status::error);
    if (is_fault ? total_.failures + total_.errors >= most_listed_faults : verdict_.run.counts.total() > large_run) {
      ++counted_[{slot, class_name_of(result), is_forgiven ? Status::xfail : result.status}];
      return;
    }
    // GitLab keeps only the first of several tests with the same name, so the name includes the slot.
    auto test = add_test(slot.empty() ? "no device" : slot, class_name_of(result),
                         slot.empty() ? result.case_name : fmt::format("{} [{}]", result.case_name, slot), element,
                         result.duration_ms.value_or(result.time_ms.value_or(0)) / 1000);
    std::string message = verdict_words(result) + (is_forgiven ? ", as in the baseline" : "");
    if (result.status == Status::built) message += ": compiled, but not executed";
    if (!result.detail.empty()) message += ": " + shorten(headline_of(result.detail), longest_message);
    if (*element != '\0') {
      add_outcome(test, element, name_of(result.cause), message, evidence_of(result, message));
      add_output(test, result);
    } else if (result.status == Status::xpass) {
      test.append_child("system-out").text() = printable(message).c_str();
    }
  }

  void add_gap(const std::string& gap) {
    add_outcome(add_test("coverage", "coverage", gap, "error", 0), "error", "incomplete", gap, gap);
  }

  void add_setback(const LaneChange& change) {
    if (total_.failures >= most_listed_faults / 2) return;
    const std::string kind(name_of(change.setback));
    const std::string name = fmt::format("{} [{}]", change.lane.case_name, change.lane.slot.text());
    add_outcome(add_test(kind, kind, name, "failure", 0), "failure", kind, change_words(change), change_words(change));
  }

  std::string finish() {
    for (const auto& [key, count] : counted_) {
      const auto& [slot, class_name, status] = key;
      const std::string message = fmt::format("{} {}", with_commas(count), name_of(status));
      const char* element = element_for(status);
      auto test = add_test(slot.empty() ? "no device" : slot, class_name,
                           fmt::format("{}: {} [{}]", class_name, name_of(status), slot), element, 0);
      if (*element != '\0') add_outcome(test, element, "", message, message);
      if (*element == '\0') test.append_child("system-out").text() = message.c_str();
    }
    for (const auto& [name, suite] : suites_) suite.counts.write(suite.node);
    total_.write(root_);
    std::ostringstream text;
    text << R"(<?xml version="1.0" encoding="UTF-8"?>)" << '\n';
    document_.save(text, " ", pugi::format_indent | pugi::format_no_declaration);
    return std::move(text).str();
  }

 private:
  struct Suite {
    pugi::xml_node node;
    JunitCounts counts;
  };

  const char* element_for(Status status) const {
    if (is_unexpected_failure(status)) return "failure";
    if (status == Status::error) return "error";
    return is_right(status) || (status == Status::built && verdict_.run.only_built) ? "" : "skipped";
  }

  std::string evidence_of(const Result& result, const std::string& message) const {
    if (!is_unexpected_failure(result.status) && result.status != Status::error) return message;
    std::string text = fmt::format("{}: {}\n", verdict_words(result), shorten(result.detail, evidence_limit_));
    if (!result.driver.empty()) {
      text += fmt::format("{} on {}, driver {}\n", result.device_name, result.host, result.driver);
    }
    return text + command_to_rerun(result);
  }

  // The output gets what the detail has left of the fault's budget. CDATA keeps escapes from making it larger.
  void add_output(pugi::xml_node test, const Result& result) {
    const std::size_t room = fault_budget_ - std::min({result.detail.size(), evidence_limit_, fault_budget_});
    // Cutting first saves time, and cutting again is needed because a replaced byte takes three.
    const std::string output = shorten(printable(shorten(outputs_.of(result), room)), room);
    if (!output.empty()) test.append_child("system-out").append_child(pugi::node_cdata).set_value(output.c_str());
  }

  pugi::xml_node add_test(const std::string& suite_name, std::string_view class_name, std::string_view name,
                          std::string_view element, double seconds) {
    Suite& suite = suites_[suite_name];
    if (suite.node.empty()) {
      suite.node = root_.append_child("testsuite");
      set_attribute(suite.node, "name", suite_name);
      // The common JUnit schema allows no time zone in a timestamp.
      set_attribute(suite.node, "timestamp", verdict_.run.started.substr(0, verdict_.run.started.find('Z')));
    }
    suite.counts.add(element, seconds);
    total_.add(element, seconds);
    auto test = suite.node.append_child("testcase");
    set_attribute(test, "classname", class_name);
    set_attribute(test, "name", name);
    set_attribute(test, "time", seconds == 0 ? "0" : fmt::format("{:.6f}", seconds));
    return test;
  }

  // Writes both forms, because Jenkins reads the `message` attribute and GitLab reads the element's text.
  static void add_outcome(pugi::xml_node test, const char* element, std::string_view type, std::string_view message,
                          std::string_view text) {
    auto outcome = test.append_child(element);
    set_attribute(outcome, "message", message);
    if (std::string_view(element) != "skipped" && !type.empty()) set_attribute(outcome, "type", type);
    outcome.text() = printable(text).c_str();
  }

  const RunVerdict& verdict_;
  std::set<LaneKey> forgiven_;
  StoredOutputs outputs_;
  pugi::xml_document document_;
  pugi::xml_node root_;
  std::map<std::string, Suite> suites_;
  std::map<std::tuple<std::string, std::string, Status>, std::uint64_t> counted_;
  JunitCounts total_;
  std::size_t evidence_limit_ = 0;
  std::size_t fault_budget_ = 0;  // for the detail and the output of one failure or error
};

}  // namespace

std::string junit_xml(const HistoryDatabase& database, const RunVerdict& verdict) {
  JunitDocument document(database, verdict);
  for (const std::string& gap : verdict.gaps) document.add_gap(gap);
  for (const LaneChange& change : verdict.setbacks) {
    if (verdict.counts(change)) document.add_setback(change);
  }
  for_each_result(database, verdict.run, [&](const Result& result) { document.add(result); });
  return document.finish();
}

}  // namespace warpcheck
