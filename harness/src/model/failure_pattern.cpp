#include "model/failure_pattern.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "support/hash.hpp"
#include "support/text.hpp"
#include "support/utf8.hpp"
#include "support/version.hpp"

namespace warpcheck {
namespace {

constexpr std::size_t most_words = 30;
constexpr std::size_t most_numbers = 150;  // counting those words
constexpr std::size_t longest_word = 60;
constexpr std::string_view at_most = "<=";

bool may_vary(std::string_view word) { return word.find_first_of("*0123456789") != std::string_view::npos; }

// It has only letters, so that it is never taken for a number.
std::string digest_word(const Hasher& words) {
  std::string word = "#" + words.digest().hex().substr(0, 8);
  std::ranges::transform(word, word.begin(), [](char c) { return c >= '0' && c <= '9' ? 'g' + (c - '0') : c; });
  return word;
}

// pytest prints a test's source and its arguments before the lines that say what went wrong.
std::string without_source(const std::string& text) {
  std::vector<std::string> lines = split(text, '\n');
  const auto is_error = [](const std::string& line) { return line.starts_with("E   "); };
  if (std::ranges::none_of(lines, is_error)) return text;
  std::erase_if(lines, [&](const std::string& line) {
    return !is_error(line) && !line.starts_with("> ") && !line.starts_with("also ");
  });
  return join(lines, "\n");
}

std::string steady_text_of(std::string_view detail) {
  static const RE2 of_the_attempts(R"((?s)\n(it passed in another process|it was accepted as).*)");
  static const std::array<std::pair<RE2, const char*>, 15> rewrites{{
      {R"(\x1b\[[\d;]*m)", ""},
      // Where a long text is cut depends on the length of what is masked here.
      {R"(.{0,120} \[\.\.\.\] .{0,120})", ""},
      // GoogleTest's banner counts the tests that ran beside this one.
      {R"((?m)^(Running main\(\)|Note: Google Test|\[[-=]{10}\]|\[ +(OK|PASSED) +\]).*)", ""},
      {R"((/tmp|/var/tmp|/dev/shm)/[^\s:'"]*/)", ""},
      {R"((/tmp|/var/tmp|/dev/shm)/[^\s:'".]*|\btmp\.?\w{6,10}\b)", "*"},
      {R"((^|[\s'"(=\[])\.*(/[^\s/:'"]+)+/)", R"(\1)"},
      {R"((\.[a-z]{1,4})(:\d+(:\d+)?|\(\d+\)))", R"(\1)"},
      // An address has 46 to 48 bits unless a word introduces it, and pytest may cut it short.
      {R"(\b0x0*[2-9a-f][0-9a-f]{11}\b|\b(at|ptr|pointer)[ :=]+0x[0-9a-f]{6,}\b|\b(id='|[Tt]hread )\d{14,15}\b|\S*\.\.\.[0-9a-fx]{4,14}>)",
       "*"},
      {R"(\b[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}\b|==\d+==)", "*"},
      {R"(\b\d{4}-\d\d-\d\d(T[\d:.]+Z?)?|\b\d\d:\d\d:\d\d(\.\d+)?)", "*"},
      {R"(\b(Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +(\w+ +){2,3}\*( [AP]M)?( [A-Z]{3,4})?( \d{4})?)", "*"},
      {R"(\b\d[\d.,]*(e[-+]?\d+)? ?(ns|us|µs|ms|s|secs?|(milli|micro|nano)?seconds?|mins?|minutes?)\b)", "* s"},
      {R"((?i)\b(line|pid|tid|process|address|seed(?:ed to)?)([ :=]+)(0x[[:xdigit:]]+|\d+))", R"(\1\2*)"},
      {R"((^|\s)(\d[\d,]*) (of|/) (\d))", R"(\1<=\2 \3 \4)"},
      {R"([\s\x00-\x1f]+)", " "},
  }};
  std::string text = valid_utf8(detail);
  RE2::Replace(&text, of_the_attempts, "");
  text = without_source(text);
  for (const auto& [form, rewrite] : rewrites) RE2::GlobalReplace(&text, form, rewrite);
  return text;
}

}  // namespace

std::string failure_pattern(std::string_view detail) {
  const std::string text = steady_text_of(detail);
  std::vector<std::string> words;
  std::optional<Hasher> rest;
  for (const std::string& word : split(trim(text), ' ')) {
    const bool is_kept = words.size() < (may_vary(word) && word != "*" ? most_numbers : most_words);
    if (!is_kept || words.size() >= most_words) (rest ? *rest : rest.emplace()).add(may_vary(word) ? "*" : word);
    if (!is_kept) continue;
    words.push_back(shorten(word, longest_word));
    std::erase_if(words.back(), [](char c) { return c == ' ' || c == '\n'; });
  }
  if (rest || words.empty()) words.push_back(digest_word(rest.value_or(Hasher())));
  return join(words, " ");
}

std::optional<std::string> common_pattern(const std::string& a, const std::string& b) {
  std::vector<std::string> words = split(a, ' ');
  const std::vector<std::string> others = split(b, ' ');
  if (words.size() != others.size()) return std::nullopt;
  for (auto other = others.begin(); std::string & word : words) {
    const std::string& theirs = *other++;
    if (word == theirs) continue;
    if (!may_vary(word) || !may_vary(theirs)) return std::nullopt;
    const auto count_less = [](const std::string& x, const std::string& y) {
      return VersionLess()(replace_all(x, ",", ""), replace_all(y, ",", ""));
    };
    word = word.starts_with(at_most) && theirs.starts_with(at_most) ? std::max(word, theirs, count_less) : "*";
  }
  return join(words, " ");
}

}  // namespace warpcheck
