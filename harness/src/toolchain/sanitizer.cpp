#include "toolchain/sanitizer.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "model/flag.hpp"
#include "support/errors.hpp"
#include "support/system.hpp"
#include "support/text.hpp"
#include "support/version.hpp"
#include "toolchain/nvcc.hpp"

namespace warpcheck {
namespace {

// Splits the log into messages, without the "=========" margin. A message is a line and the indented lines below it.
std::vector<std::string> sanitizer_messages(std::string_view log) {
  constexpr std::string_view margin = "========= ";
  std::vector<std::string> messages;
  for (const std::string& line : split(log, '\n')) {
    if (!line.starts_with(margin) || trim(line) == trim(margin)) continue;
    const std::string text = line.substr(margin.size());
    if (text.starts_with(' ') && !messages.empty()) {
      messages.back() += fmt::format("\n  {}", trim(text));
    } else {
      messages.emplace_back(trim(text));
    }
  }
  return messages;
}

}  // namespace

std::vector<std::string> Sanitizer::wrapper(const fs::path& log_file) const {
  // API error reports are off because failed calls are read from the driver's log, where harmless errors are ignored.
  std::vector<std::string> words{program, "--tool", tool, "--log-file", replace_all(log_file, "%", "%%"),
                                 "--report-api-errors", "no", "--show-backtrace", "device", "--print-limit", "3",
                                 "--target-processes", "all",
                                 // By default it gives up after a minute without a CUDA call.
                                 "--launch-timeout", "0"};
  // Without padding, an access past the end of one allocation can land in the next and go unnoticed.
  if (tool == "memcheck") words.insert(words.end(), {"--padding", "4096"});
  return words;
}

Sanitizer find_sanitizer(const std::string& tool, const std::vector<Toolkit>& toolkits) {
  const std::string name = "compute-sanitizer";
  std::vector<Toolkit> newest_first = toolkits;
  std::ranges::sort(newest_first,
                    [](const Toolkit& a, const Toolkit& b) { return compare_versions(a.version, b.version) > 0; });
  std::vector<std::string> places{name};
  for (const Toolkit& toolkit : newest_first) {
    if (!toolkit.nvcc.empty()) places.push_back(toolkit.nvcc.parent_path() / name);
  }
  const auto named = environment_variable("WARPCHECK_SANITIZER");
  if (named) places = {*named};
  for (const std::string& place : places) {
    if (const auto program = find_program(place)) return {fs::absolute(*program), tool};
  }
  throw HostError(named ? fmt::format("$WARPCHECK_SANITIZER names {}, which is no program", *named)
                        : "compute-sanitizer is neither on PATH nor in a toolkit; install it, or set "
                          "$WARPCHECK_SANITIZER to its path");
}

void add_line_info(Case& instance) {
  std::vector<std::string>& flags = instance.sources.flags;
  if (!instance.is_build_only() && !has_flag(flags, Flag::Kind::line_info)) flags.emplace_back("-lineinfo");
}

SanitizerReport read_sanitizer_log(std::string_view log) {
  static const RE2 summary(R"((?:ERROR|RACECHECK) SUMMARY: (\d+) )");
  static const RE2 aside(R"(COMPUTE-SANITIZER|CUDA-MEMCHECK|Target application returned an error)");
  static const RE2 race(R"((?i)Race reported|hazard detected)");
  static const RE2 own_trouble(R"(^(Error|Warning|Fatal|Internal|Unable|The application may)|^\S+ (?i:sanitizer))");
  std::optional<std::uint64_t> count;
  std::vector<std::string> findings;
  std::vector<std::string> troubles;
  for (std::string& message : sanitizer_messages(log)) {
    if (std::uint64_t number = 0; RE2::PartialMatch(message, summary, &number)) {
      count = std::max(count.value_or(0), number);
    } else if (!RE2::PartialMatch(first_line(message), aside)) {
      // A finding, unlike the sanitizer's own errors, has further lines that give its location.
      const bool is_finding =
          RE2::PartialMatch(message, race) || (contains(message, "\n") && !RE2::PartialMatch(message, own_trouble));
      (is_finding ? findings : troubles).push_back(std::move(message));
    }
  }
  if (!findings.empty()) {
    constexpr std::string_view prefix = "Error: ";
    const std::string total = count > 1 ? fmt::format("\n{} in all", counted(*count, "finding")) : "";
    return {SanitizerReport::Kind::findings,
            shorten(std::string_view(findings[0]).substr(findings[0].starts_with(prefix) ? prefix.size() : 0), 2000) +
                total,
            std::string(log)};
  }
  const std::string trouble = shorten(join(troubles, "\n"), 1000);
  if (contains(trouble, "before first instrumented API call")) return {SanitizerReport::Kind::idle, trouble};
  if (!troubles.empty()) return {SanitizerReport::Kind::broken, trouble};
  if (count == 0) return {SanitizerReport::Kind::clean, {}};
  return {SanitizerReport::Kind::broken, count ? "it counted errors, but showed none" : "its log has no summary"};
}

bool is_worth_sanitizing(const Case& instance, const Verdict& plain) {
  // A case with `expect_error` faults on purpose, so a finding would mean nothing.
  return !instance.expect_error && (plain.passed() || (plain.status == Status::fail && plain.cause != Cause::timeout));
}

SanitizerReport sanitizer_report(const fs::path& log_file, const std::string& mishap) {
  SanitizerReport report = read_sanitizer_log(try_read_file(log_file).value_or(""));
  if (mishap.empty() || report.kind == SanitizerReport::Kind::findings) return report;
  return {SanitizerReport::Kind::broken, std::string(trim(report.text + "\n" + mishap))};
}

Verdict verdict_of(const SanitizerReport& report, const Sanitizer& sanitizer, const Case& instance) {
  if (report.kind == SanitizerReport::Kind::clean) return Verdict::pass();
  if (report.kind == SanitizerReport::Kind::findings)
    return Verdict::failed(Cause::sanitizer, sanitizer.tool + ": " + with_yaml_places(report.text, instance),
                           {.sanitizer_tool = sanitizer.tool});
  if (report.kind == SanitizerReport::Kind::idle)
    return Verdict::unknown(Cause::host, sanitizer.tool + " saw no CUDA call: there is none, or it could not attach");
  return Verdict::unknown(Cause::host, fmt::format("{} could not check this: {}", sanitizer.tool, report.text));
}

std::string with_yaml_places(std::string text, const Case& instance) {
  if (!instance.sources.source) return text;
  // Line information includes the folder where the compiler ran, so strip that folder first.
  static const RE2 in_a_folder(" in /[^\n]*/(" + RE2::QuoteMeta(inline_label) + ":)", RE2::Latin1);
  RE2::GlobalReplace(&text, in_a_folder, R"( in \1)");
  return point_at_yaml(text, std::string(inline_label), instance.sources.source->at);
}

}  // namespace warpcheck
