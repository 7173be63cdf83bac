#include "suites/junit_report.hpp"

#include <fmt/format.h>
#include <pugixml.hpp>

#include <cmath>

#include "history/record/utf8.hpp"
#include "suites/judge.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

std::string_view attribute_of(pugi::xml_node node, const char* name) { return node.attribute(name).value(); }

// Frameworks put their evidence in a message, in the element's text, or in both.
std::string messages_of(pugi::xml_node test, std::initializer_list<const char*> kinds) {
  std::vector<std::string> texts;
  for (const char* kind : kinds) {
    for (const pugi::xml_node node : test.children(kind)) {
      const std::string_view message = trim(attribute_of(node, "message"));
      const std::string_view text = trim(node.text().get());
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
  // CTest writes the tests that it could not start as it writes skipped ones.
  if (reason == "Unable to find executable" || reason == "Required Files Missing")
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
  if (const std::string_view start = attribute_of(test, "timestamp");
      start.starts_with("1970-01-01") || start.starts_with("1969-12-31"))
    return Verdict::skipped(Cause::requirement, "the test did not run, because the program's set-up skipped or failed");
  const std::string retried = messages_of(test, {"flakyFailure", "flakyError", "rerun"});
  return Verdict::pass(retried.empty() ? "" : "it passed on a retry, after:\n" + retried);
}

Attempt attempt_of_testcase(pugi::xml_node test) {
  Attempt attempt = Attempt::of(verdict_of_testcase(test));
  if (const double seconds = test.attribute("time").as_double(); seconds > 0 && std::isfinite(1000 * seconds))
    attempt.duration_ms = 1000 * seconds;
  for (const pugi::xml_node child : test.children()) {
    const std::string_view kind = child.name();
    attempt.retries += kind.starts_with("flaky") || kind.starts_with("rerun") ? 1 : 0;
    if (!attempt.passed()) attempt.output += child.text().get();
  }
  attempt.output = kept_output(attempt.output);
  return attempt;
}

// Catch2's class names hold the executable's name, and doctest's the path of a source file, so neither is steady.
std::string name_of_testcase(pugi::xml_node test, bool has_sections) {
  const std::string_view name = attribute_of(test, "name");
  const std::string_view group = test.attribute("classname").as_string(test.parent().attribute("name").value());
  return has_sections || name.empty() || group.empty() || group == name ? std::string(name)
                                                                        : fmt::format("{}.{}", group, name);
}

}  // namespace

std::optional<JunitReport> JunitReport::of(std::string_view xml) {
  pugi::xml_document document;
  const bool is_whole = static_cast<bool>(document.load_buffer(xml.data(), xml.size()));
  if (!is_whole || (document.child("testsuites").empty() && document.child("testsuite").empty())) return std::nullopt;

  JunitReport report;
  report.has_sections = !document.select_node("//testsuite[@hostname = 'tbd' or @doctest_version]").node().empty();
  for (const pugi::xpath_node& test : document.select_nodes("//testcase"))
    report.tests[valid_utf8(name_of_testcase(test.node(), report.has_sections))].go_on_with(
        attempt_of_testcase(test.node()));

  // Some tools put a failure outside all tests, or only count it.
  for (const pugi::xpath_node& suite : document.select_nodes(
           "(//testsuites | //testsuite)[failure or error or ((@failures > 0 or @errors > 0) and not(.//failure or "
           ".//error or .//testcase[starts-with(@status, 'fail') or @status = 'error']))]")) {
    report.tests[""].verdicts.push_back(Verdict::failed(
        Cause::mismatch,
        std::string(trim(fmt::format("the report's suite '{}' has failed\n{}", attribute_of(suite.node(), "name"),
                                     messages_of(suite.node(), {"failure", "error"}))))));
  }
  return report;
}

}  // namespace warpcheck
