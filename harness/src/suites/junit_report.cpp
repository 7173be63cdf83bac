#include "suites/junit_report.hpp"

#include <fmt/format.h>
#include <pugixml.hpp>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "suites/judge.hpp"
#include "suites/namesakes.hpp"
#include "support/text.hpp"
#include "support/timestamp.hpp"

namespace warpcheck {
namespace {

std::string_view attribute_of(pugi::xml_node node, const char* name) { return node.attribute(name).value(); }

// A text comes in several pieces if it holds the mark that ends a CDATA section.
std::string text_in(pugi::xml_node element) {
  std::string text;
  for (const pugi::xml_node piece : element.children()) text += piece.value();
  return text;
}

bool is_from_ctest(pugi::xml_node test) {
  return !test.attribute("status").empty() && !attribute_of(test, "name").empty() &&
         attribute_of(test, "classname") == attribute_of(test, "name") &&
         test.parent().parent().type() == pugi::node_document;
}

bool is_clocks_zero(std::string_view time) { return time.starts_with("1970-01-01") || time.starts_with("1969-12-31"); }

// Frameworks put their evidence in a message, in the element's text, or in both.
std::string messages_of(pugi::xml_node test, std::initializer_list<const char*> kinds) {
  std::vector<std::string> texts;
  for (const char* kind : kinds) {
    for (const pugi::xml_node node : test.children(kind)) {
      const std::string_view message = trim(attribute_of(node, "message"));
      const std::string text(trim(text_in(node)));
      if (!message.empty() && !text.starts_with(message))
        texts.emplace_back(contains(text, message) ? first_line(message) : message);
      if (!text.empty()) texts.emplace_back(text);
    }
  }
  return shorten(join(texts, "\n"), 3000);
}

Verdict verdict_of_skip(pugi::xml_node test) {
  const pugi::xml_node skip = test.child("skipped");
  const std::string reason(
      trim(attribute_of(skip, "message").empty() ? skip.text().get() : attribute_of(skip, "message")));
  if (attribute_of(skip, "type") == "pytest.xfail" && !reason.starts_with("[NOTRUN]"))
    return {Status::xfail, Cause::mismatch,
            reason.empty() ? "known to pytest" : "known to pytest: " + shorten(reason, 3000)};
  // CTest writes the tests that it could not start as it writes skipped ones. A fixture has a failure of its own.
  if (is_from_ctest(test) && attribute_of(test, "status") == "notrun" && !reason.empty() &&
      !reason.starts_with("SKIP_") && reason != "Disabled" && reason != "Fixture dependency failed")
    return Verdict::failed(Cause::build, "not run: " + reason);
  return Verdict::skipped(Cause::requirement, shorten(reason, 3000));
}

Verdict verdict_of_testcase(pugi::xml_node test) {
  const std::string_view status = attribute_of(test, "status");
  if (!test.child("failure").empty() || !test.child("error").empty() || status.starts_with("fail") ||
      status == "error") {
    std::string detail = messages_of(test, {"failure", "error"});
    if (status == "fail") detail = trim(fmt::format("{}\n{}", detail, messages_of(test, {"system-out"})));
    if (contains(attribute_of(test.child("skipped"), "message"), "!mayfail"))
      return {Status::xfail, Cause::mismatch, "known to Catch2: " + detail};
    return Verdict::failed(
        attribute_of(test.child("error"), "message") == "collection failure" ? Cause::build : Cause::mismatch, detail);
  }
  if (!test.child("skipped").empty() || attribute_of(test, "result") == "skipped") return verdict_of_skip(test);
  if (status == "notrun" || status == "disabled") return Verdict::skipped(Cause::requirement, "the test is disabled");
  // After a skip in a global environment, GoogleTest reports each test as passed, with the clock's zero as its start.
  if (is_clocks_zero(attribute_of(test, "timestamp")))
    return Verdict::skipped(Cause::requirement, "the test did not run, because the program's set-up skipped or failed");
  const std::string retried = messages_of(test, {"flakyFailure", "flakyError", "rerun"});
  return Verdict::pass(retried.empty() ? "" : "it passed on a retry, after:\n" + retried);
}

std::string output_in(pugi::xml_node node) {
  return text_in(node.child("system-out")) + text_in(node.child("system-err"));
}

Attempt attempt_of_testcase(pugi::xml_node test) {
  Attempt attempt = Attempt::of(verdict_of_testcase(test));
  if (const double seconds = test.attribute("time").as_double(); seconds > 0 && std::isfinite(1000 * seconds))
    attempt.duration_ms = 1000 * seconds;
  for (const pugi::xml_node child : test.children()) {
    const std::string_view kind = child.name();
    attempt.retries += kind.starts_with("flaky") || kind.starts_with("rerun") ? 1 : 0;
    if (const std::string text = attempt.passed() ? "" : text_in(child); !text.empty())
      attempt.output += text + (text.ends_with('\n') ? "" : "\n");
  }
  attempt.output = kept_output(attempt.output);
  return attempt;
}

JunitReport::Writer writer_of(const pugi::xml_document& document) {
  using enum JunitReport::Writer;
  for (const auto& [mark, writer] : {std::pair{"//testsuite[@doctest_version]", doctest},
                                     {"//testsuite[@hostname = 'tbd']", catch2},
                                     {"//testsuite[@name = 'pytest']", pytest},
                                     {"/testsuites[@name = 'AllTests']", gtest}}) {
    if (!document.select_node(mark).node().empty()) return writer;
  }
  return other;
}

std::optional<std::chrono::sys_seconds> start_of(const pugi::xml_document& document) {
  std::optional<std::chrono::sys_seconds> earliest;
  for (const pugi::xpath_node& stamp : document.select_nodes("(//testsuites | //testsuite)/@timestamp")) {
    const std::string_view text = stamp.attribute().value();
    if (const auto time = parse_timestamp(text); time && !is_clocks_zero(text))
      earliest = std::min(*time, earliest.value_or(*time));
  }
  return earliest;
}

PlacedTest placed(pugi::xml_node test, const JunitReport& report) {
  const auto after_last = [](char mark, std::string_view text) {
    return std::string(text.substr(text.rfind(mark) + 1));
  };
  const std::string name(attribute_of(test, "name"));
  const char* suite = test.parent().attribute("name").value();
  const std::string_view group = test.attribute("classname").as_string(suite);
  // Catch2's class names hold the executable's name, and doctest's the path of a source file, so neither is steady.
  if (report.has_sections()) {
    return {name.empty() ? "(unnamed)" : name,
            {after_last('/', suite), after_last(report.writer == JunitReport::Writer::doctest ? '/' : '.', group)}};
  }
  if (name.empty()) return {"", {"", ""}};
  std::string suites = suite;
  for (pugi::xml_node outer = test.parent().parent(); std::string_view(outer.name()) == "testsuite";
       outer = outer.parent())
    suites = fmt::format("{}/{}", attribute_of(outer, "name"), suites);
  return {group.empty() || group == name ? name : fmt::format("{}.{}", group, name),
          {suites, after_last('/', attribute_of(test, "file"))}};
}

std::vector<std::string> names_of(const pugi::xpath_node_set& testcases, const JunitReport& report) {
  std::vector<PlacedTest> tests;
  std::map<std::tuple<pugi::xml_node, std::string, std::string>, int> seen;
  for (const pugi::xpath_node& testcase : testcases) {
    PlacedTest& test = tests.emplace_back(placed(testcase.node(), report));
    // doctest and CTest let tests share a name. Other tools repeat one for a retry, or for an error in the teardown.
    const bool is_never_repeated = report.writer == JunitReport::Writer::doctest || is_from_ctest(testcase.node());
    test.places.push_back(is_never_repeated ? place_in_order(++seen[{testcase.parent(), test.name, test.places.back()}])
                                            : "");
  }
  return distinct_names(tests);
}

void read_tests(const pugi::xml_document& document, JunitReport& report) {
  static const RE2 fatal_signal(R"((?m)^\s*SIG[A-Z]+ - )", RE2::Latin1);
  constexpr std::size_t largest_shared_output = 64 << 10;
  const pugi::xpath_node_set testcases = document.select_nodes("//testcase");
  const std::vector<std::string> names = names_of(testcases, report);
  std::map<pugi::xml_node, std::string> suite_outputs;
  for (std::size_t n = 0; n < names.size(); ++n) {
    const pugi::xml_node test = testcases[n].node();
    Attempt attempt = attempt_of_testcase(test);
    // pytest leaves the test in which it was stopped without a name.
    const bool is_unfinished = names[n].empty() && attempt.passed();
    // Catch2 and doctest catch a fatal signal, and close their report before they die of it.
    report.was_stopped |=
        is_unfinished || (report.has_sections() && RE2::PartialMatch(text_in(test.child("error")), fatal_signal));
    if (is_unfinished) continue;
    // Bazel and Gradle keep the output with the suite.
    if (is_unexpected_failure(attempt.verdict().status) && output_in(test).empty()) {
      const auto [output, is_new] = suite_outputs.try_emplace(test.parent());
      if (is_new) output->second = shorten(output_in(test.parent()), largest_shared_output);
      attempt.output = kept_output(attempt.output + output->second);
    }
    report.tests[names[n]].append(std::move(attempt));
  }
}

}  // namespace

std::optional<JunitReport> JunitReport::of(std::string_view xml) {
  pugi::xml_document document;
  const bool is_whole = static_cast<bool>(document.load_buffer(xml.data(), xml.size()));
  if (!is_whole || (document.child("testsuites").empty() && document.child("testsuite").empty())) return std::nullopt;

  JunitReport report{.writer = writer_of(document), .started = start_of(document)};
  read_tests(document, report);

  // Some tools put a failure outside all tests, or only count it.
  for (const pugi::xpath_node& suite : document.select_nodes(
           "(//testsuites | //testsuite)[failure or error or ((@failures > 0 or @errors > 0) and not(.//failure or "
           ".//error or .//testcase[starts-with(@status, 'fail') or @status = 'error']))]")) {
    report.tests[""].verdicts.push_back(Verdict::failed(
        Cause::mismatch,
        std::string(trim(fmt::format("the report's suite '{}' has failed\n{}", attribute_of(suite.node(), "name"),
                                     messages_of(suite.node(), {"failure", "error"}))))));
    report.tests[""].output = kept_output(report.tests[""].output + output_in(suite.node()));
  }
  return report;
}

}  // namespace warpcheck
