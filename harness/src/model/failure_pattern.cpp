#include "model/failure_pattern.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "support/hash.hpp"
#include "support/text.hpp"
#include "support/version.hpp"

namespace warpcheck {
namespace {

constexpr std::size_t most_words = 40;
constexpr std::size_t longest_word = 60;
constexpr std::string_view at_most = "<=";

bool may_vary(std::string_view word) { return word.find_first_of("*0123456789") != std::string_view::npos; }

// It has only letters, so that it is never taken for a number.
std::string digest_word(const Hasher& words) {
  std::string word = "#" + words.digest().hex().substr(0, 8);
  std::ranges::transform(word, word.begin(), [](char c) { return c >= '0' && c <= '9' ? 'g' + (c - '0') : c; });
  return word;
}

}  // namespace

std::string failure_pattern(std::string_view detail) {
  static const std::array<std::pair<RE2, const char*>, 12> rewrites{{
      // fold_verdicts() adds these lines.
      {R"((?s)\n(it passed in another process|it was accepted as).*)", ""},
      {R"(\x1b\[[\d;]*m)", ""},
      {R"((/tmp|/var/tmp|/dev/shm)/[^\s:'"]*/)", ""},
      {R"((/tmp|/var/tmp|/dev/shm)/[^\s:'".]*)", "*"},
      {R"((^|[\s'"(=\[])\.*(/[^\s/:'"]+)+/)", R"(\1)"},
      {R"((\.[a-z]{1,4})(:\d+(:\d+)?|\(\d+\)))", R"(\1)"},
      {R"(\b0x[[:xdigit:]]{9,}\b|\b[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}\b|==\d+==)", "*"},
      {R"(\b\d{4}-\d\d-\d\d(T[\d:.]+Z?)?|\b\d\d:\d\d:\d\d(\.\d+)?)", "*"},
      {R"(\b\d[\d.,]*(e[-+]?\d+)? ?(ns|us|µs|ms|s|secs?|(milli|micro|nano)?seconds?|mins?|minutes?)\b)", "* s"},
      {R"((?i)\b(line|pid|process|address|seed(?:ed to)?)([ :=]+)(0x[[:xdigit:]]+|\d+))", R"(\1\2*)"},
      {R"((^|\s)(\d[\d,]*) (of|/) (\d))", R"(\1<=\2 \3 \4)"},
      {R"([\s\x00-\x1f]+)", " "},
  }};
  std::string text(detail);
  for (const auto& [form, rewrite] : rewrites) RE2::GlobalReplace(&text, form, rewrite);
  std::vector<std::string> words;
  std::optional<Hasher> rest;
  for (const std::string& word : split(trim(text), ' ')) {
    if (words.size() < most_words) {
      words.push_back(shorten(word, longest_word));
      std::erase_if(words.back(), [](char c) { return c == ' ' || c == '\n'; });
    } else {
      (rest ? *rest : rest.emplace()).add(may_vary(word) ? "*" : word);
    }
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
