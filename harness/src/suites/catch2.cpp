// Catch2, and doctest, which has copied its XML reporter. Unlike their JUnit reporters, that one writes as the tests
// run and gives the framework's own verdict on each.
#include <fmt/format.h>
#include <pugixml.hpp>
#include <re2/re2.h>

#include "suites/framework.hpp"
#include "suites/judge.hpp"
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

class XmlProgress final : public Progress {
 public:
  explicit XmlProgress(Session& session) : session_(session) {}

  void read(std::string_view text) override {
    static const RE2 opening(R"((<TestCase(?: [\w-]+="[^"]*")*>))", RE2::Latin1);
    constexpr std::string_view closing = "</TestCase>";
    std::size_t searched = unread_.size() - std::min(unread_.size(), closing.size());
    for (unread_ += text; !has_crashed_; searched = 0) {
      if (!session_.is_running(test_)) {
        re2::StringPiece tag;
        if (!RE2::PartialMatch(unread_, opening, &tag)) return;
        document_.load_string(std::string(tag).append(closing).c_str());
        session_.start(test_ = document_.first_child().attribute("name").value());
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
  Session& session_;
  std::string unread_;
  std::string test_;
  pugi::xml_document document_;
  bool has_crashed_ = false;
};

const Finished& run_with_xml_reporter(Session& session, const Command& command) {
  XmlProgress progress(session);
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
    std::vector<std::string> names;
    for (const pugi::xml_node test : document.child("doctest").children("TestCase"))
      names.emplace_back(test.attribute("name").value());
    return names;
  }

  void run(Session& session) override {
    // A list has a long and a short spelling, and each replaces only its own earlier value.
    std::vector<std::string> words{"reporters=xml", "r=xml", "out=" + session.pipe().string()};
    if (session.chosen) {
      const std::string names = join(escaped_for_one_argument(*session.chosen, R"(,\)"), ",");
      words.insert(words.end(), {"test-case=" + names, "tc=" + names});
    }
    const int code = run_with_xml_reporter(session, session.stage.command(flags(session, words))).exit.code;
    session.explains_exit_code = code == 1 && session.has_failures();
  }

 private:
  // A program that has flags of its own may accept only those with doctest's prefix.
  static std::vector<std::string> flags(const Session& session, std::vector<std::string> words) {
    const bool has_prefix = contains(join(session.stage.command().words, " "), "-dt-");
    for (std::string& word : words) word.insert(0, has_prefix ? "--dt-" : "--");
    return words;
  }
};

}  // namespace

std::unique_ptr<Progress> catch2_progress(Session& session) { return std::make_unique<XmlProgress>(session); }

std::unique_ptr<Framework> catch2_adapter(Catch2Version version) { return std::make_unique<Catch2>(version); }
std::unique_ptr<Framework> doctest_adapter() { return std::make_unique<Doctest>(); }

}  // namespace warpcheck
