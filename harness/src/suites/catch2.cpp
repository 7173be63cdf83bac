// Catch2, and doctest, which has copied its XML reporter. Unlike their JUnit reporters, that one writes as the tests
// run and gives the framework's own verdict on each.
#include <fmt/format.h>
#include <pugixml.hpp>
#include <re2/re2.h>

#include <algorithm>
#include <deque>

#include "suites/framework.hpp"
#include "suites/judge.hpp"
#include "suites/namesakes.hpp"
#include "suites/progress.hpp"

namespace warpcheck {
namespace {

std::string text_below(pugi::xml_node node) {
  std::vector<std::string> texts;
  for (const pugi::xpath_node& text : node.select_nodes(".//text()")) texts.emplace_back(trim(text.node().value()));
  return join(texts, "\n  ");
}

std::string complaints_in(pugi::xml_node test) {
  std::vector<std::string> complaints;
  for (const pugi::xpath_node& found : test.select_nodes(".//Expression[@success = 'false'] | .//Failure | .//Skip | "
                                                         ".//Info | .//Exception[not(parent::Expression)] | "
                                                         ".//Message[@type != 'WARNING']")) {
    const pugi::xml_node node = found.node();
    std::string text = fmt::format("{} {}", node.attribute("type").as_string(node.name()), text_below(node));
    if (const pugi::xml_attribute file = node.attribute("filename"))
      text = fmt::format("{}:{}: {}", file.value(), node.attribute("line").value(), text);
    if (found.parent() != test) text += fmt::format("\nin section {}", found.parent().attribute("name").value());
    complaints.push_back(std::move(text));
  }
  return shorten(join(complaints, "\n"), 3000);
}

Verdict verdict_of_test_case(pugi::xml_node test) {
  const auto has = [&](const char* path) { return !test.select_node(path).node().empty(); };
  const std::string complaints = complaints_in(test);
  if (!has("OverallResult[@success = 'true'] | OverallResultsAsserts[@test_case_success = 'true']")) {
    return Verdict::failed(
        Cause::mismatch, complaints.empty() ? "no assertion failed, but it had to fail, or took too long" : complaints);
  }
  if (has("OverallResult[@skips > 0]")) return Verdict::skipped(Cause::requirement, complaints);
  if (has("OverallResultsAsserts[@failures > 0]") ||
      (has("self::*[contains(@tags, '!mayfail') or contains(@tags, '!shouldfail')]") &&
       has(".//Expression[@success = 'false'] | .//Failure | .//Exception")))
    return {Status::xfail, Cause::mismatch, "known to the test's framework: " + complaints};
  return Verdict::pass();
}

// Our names for the tests that share their framework's name, by definition_of(), in the order in which they run.
using Namesakes = std::map<std::string, std::deque<std::string>>;

std::string definition_of(pugi::xml_node test) {
  return fmt::format("{}:{}:{}", test.attribute("filename").value(), test.attribute("line").value(),
                     test.attribute("name").value());
}

class XmlProgress final : public Progress {
 public:
  explicit XmlProgress(Session& session, Namesakes namesakes = {})
      : session_(session), namesakes_(std::move(namesakes)) {}

  void read(std::string_view text) override {
    static const RE2 opening(R"((<TestCase(?: [\w-]+="[^"]*")*>))", RE2::Latin1);
    constexpr std::string_view closing = "</TestCase>";
    std::size_t searched = unread_.size() - std::min(unread_.size(), closing.size());
    for (unread_ += text; !has_crashed_; searched = 0) {
      if (!session_.is_running(test_)) {
        re2::StringPiece tag;
        if (!RE2::PartialMatch(unread_, opening, &tag)) return;
        document_.load_string(std::string(tag).append(closing).c_str());
        session_.start(test_ = take_name_for(document_.first_child()));
        unread_.erase(0, tag.data() - unread_.data());
        searched = 0;
      }
      const std::size_t end = unread_.find(closing, searched);
      if (end == std::string::npos) return;
      document_.load_buffer(unread_.data(), end + closing.size());
      unread_.erase(0, end + closing.size());
      // Both catch a fatal signal, and close the test before they die of it.
      has_crashed_ = !document_.select_node("//FatalErrorCondition | //Exception[@crash = 'true']").node().empty();
      const pugi::xml_node test = document_.first_child();
      if (!has_crashed_)
        session_.end(
            {.test = test_, .verdict = verdict_of_test_case(test), .output = text_below(test.child("OverallResult"))});
    }
  }

  bool is_whole() const { return contains(unread_, "</Catch") || contains(unread_, "</doctest>"); }

 private:
  std::string take_name_for(pugi::xml_node test) {
    const auto names = namesakes_.find(definition_of(test));
    if (names == namesakes_.end() || names->second.empty()) return test.attribute("name").value();
    std::string name = std::move(names->second.front());
    names->second.pop_front();
    return name;
  }

  Session& session_;
  Namesakes namesakes_;
  std::string unread_;
  std::string test_;
  pugi::xml_document document_;
  bool has_crashed_ = false;
};

const Finished& run_with_xml_reporter(Session& session, const Command& command, Namesakes namesakes = {}) {
  XmlProgress progress(session, std::move(namesakes));
  const Finished& process = session.run(command, {.progress = &progress, .takes_log = true});
  if (!progress.is_whole()) session.complaint = unfinished_report(process.exit);
  return process;
}

class Catch2 final : public Framework {
 public:
  explicit Catch2(Catch2Version version) : is_old_(version == Catch2Version::two) {}

  std::optional<std::vector<std::string>> list(Session& session) override {
    const Finished& process =
        session.run(session.stage.command(is_old_ ? std::vector<std::string>{"--list-test-names-only"}
                                                  : std::vector<std::string>{"--list-tests", "--verbosity", "quiet"}));
    // Version 2 exits with the number of tests.
    session.explains_exit_code = is_old_;
    std::vector<std::string> names;
    for (const std::string& line : split(is_old_ ? process.output : session.stage.report().value_or(""), '\n')) {
      if (!line.empty() && !line.starts_with("<?xml"))
        names.emplace_back(trim(line.starts_with("\"#") ? line.substr(1, line.size() - 2) : line));
    }
    return names;
  }

  bool list_is_exact() const override { return !is_old_; }

  void run(Session& session) override {
    std::vector<std::string> args;
    if (!is_old_) args = {"--reporter", "xml::out=" + session.pipe().string()};
    if (session.chosen) args.push_back(join(escaped_for_one_argument(*session.chosen, R"(,[]\*~"-)"), ","));
    Command command = session.stage.command(args);
    if (is_old_) replace_junit_reporter(session, command.words);
    const int code = run_with_xml_reporter(session, command).exit.code;
    // The code counts the failed assertions, or is 42. Version 3 exits with 4 if every test skipped.
    session.explains_exit_code = session.has_failures() || (!is_old_ && code == 4 && !session.tests.empty());
  }

 private:
  // Version 2 has one reporter at a time, and refuses a flag that is given twice.
  static void replace_junit_reporter(const Session& session, std::vector<std::string>& words) {
    static const RE2 reporter(R"((^|(?:^|\s)(?:-r|--reporter)[\s=:\\]+["']?)junit(["'\s]|$))", RE2::Latin1);
    for (std::string& word : words) RE2::GlobalReplace(&word, reporter, R"(\1xml\2)");
    fs::create_symlink(session.pipe(), session.stage.report_file());
  }

  bool is_old_;
};

class Doctest final : public Framework {
 public:
  std::optional<std::vector<std::string>> list(Session& session) override {
    session.run(session.stage.command(
        flags(session, {"list-test-cases", "reporters=xml", "r=xml", "out=" + session.stage.report_file().string()})));
    pugi::xml_document document;
    document.load_string(session.stage.report().value_or("").c_str());
    std::vector<PlacedTest> tests;
    std::map<std::vector<std::string>, int> seen;
    std::map<std::string, int> bearers;
    const auto listed = document.child("doctest").children("TestCase");
    for (const pugi::xml_node test : listed) {
      const std::string name = test.attribute("name").value();
      const std::string suite = test.attribute("testsuite").value();
      const std::string file = fs::path(test.attribute("filename").value()).filename();
      tests.push_back({name, {suite, file, place_in_order(++seen[{name, suite, file}])}});
      ++bearers[name];
    }
    std::vector<std::string> names = distinct_names(tests);
    namesakes_.clear();
    for (std::size_t n = 0; const pugi::xml_node test : listed) {
      if (bearers[tests[n].name] > 1) namesakes_.push_back({names[n], definition_of(test), n + 1});
      ++n;
    }
    return names;
  }

  void run(Session& session) override {
    // A list has a long and a short spelling, and each replaces only its own earlier value.
    std::vector<std::string> words{"reporters=xml", "r=xml", "out=" + session.pipe().string()};
    Namesakes expected;
    for (const Namesake& test : namesakes_) expected[test.definition].push_back(test.name);
    // No filter tells namesakes apart, so a chosen one runs alone, by its position in the list.
    const auto alone = session.chosen && !session.chosen->empty()
                           ? std::ranges::find(namesakes_, session.chosen->front(), &Namesake::name)
                           : namesakes_.end();
    if (alone != namesakes_.end()) {
      words.insert(words.end(), {fmt::format("first={}", alone->position), fmt::format("last={}", alone->position)});
      expected[alone->definition] = {alone->name};
    } else if (std::optional<std::vector<std::string>> chosen = session.chosen) {
      for (const Namesake& test : namesakes_) std::erase(*chosen, test.name);
      const std::string names = join(escaped_for_one_argument(*chosen, R"(,\)"), ",");
      words.insert(words.end(), {"test-case=" + names, "tc=" + names});
    }
    const int code =
        run_with_xml_reporter(session, session.stage.command(flags(session, words)), std::move(expected)).exit.code;
    session.explains_exit_code = code == 1 && session.has_failures();
  }

 private:
  struct Namesake {
    std::string name;
    std::string definition;
    std::size_t position = 0;
  };

  // A program that has flags of its own may accept only those with doctest's prefix.
  static std::vector<std::string> flags(const Session& session, std::vector<std::string> words) {
    const bool has_prefix = contains(join(session.stage.command().words, " "), "-dt-");
    for (std::string& word : words) word.insert(0, has_prefix ? "--dt-" : "--");
    return words;
  }

  std::vector<Namesake> namesakes_;
};

}  // namespace

std::unique_ptr<Progress> catch2_progress(Session& session) { return std::make_unique<XmlProgress>(session); }

std::unique_ptr<Framework> catch2_adapter(Catch2Version version) { return std::make_unique<Catch2>(version); }
std::unique_ptr<Framework> doctest_adapter() { return std::make_unique<Doctest>(); }

}  // namespace warpcheck
