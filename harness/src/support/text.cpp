#include "support/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

namespace warpcheck {
namespace {

// Counts the edits that turn `a` into `b`, ignoring case. A swap of adjacent characters is one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto same = [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); };
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    const std::vector<std::size_t> two_above = std::exchange(above, row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (same(a[i - 1], b[j - 1]) ? 0 : 1)});
      if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1])) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (std::size_t start = 0; !text.empty() && start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    pieces.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return pieces;
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  return fmt::format("{}", fmt::join(pieces, separator));
}

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

bool mentions(std::string_view text, std::string_view word) {
  const auto in_word = [&](std::size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (std::size_t at = 0; (at = text.find(word, at)) != std::string_view::npos; ++at) {
    if (!in_word(at - 1) && !in_word(at + word.size())) return true;
  }
  return false;
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; !from.empty() && (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string_view first_line(std::string_view text) { return text.substr(0, text.find('\n')); }

std::string indent(std::string_view text, std::string_view prefix) {
  return std::string(prefix) + replace_all(std::string(text), "\n", "\n" + std::string(prefix));
}

std::string shorten(std::string_view text, std::size_t limit) {
  if (text.size() <= limit) return std::string(text);
  const auto character_start = [&](std::size_t at) {
    while (at > 0 && at < text.size() && (text[at] & 0xC0) == 0x80) --at;
    return at;
  };
  return fmt::format("{} [...] {}", text.substr(0, character_start(limit - limit / 3)),
                     text.substr(character_start(text.size() - limit / 3)));
}

bool glob_match(std::string_view pattern, std::string_view text) {
  const std::string escaped = replace_all(replace_all(std::string(pattern), "\\", "\\\\"), "[", "\\[");
  return fnmatch(escaped.c_str(), std::string(text).c_str(), 0) == 0;
}

bool any_glob_matches(const std::vector<std::string>& patterns, std::string_view text) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) { return glob_match(pattern, text); });
}

std::string shell_quote(std::string_view word) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || contains("_-+=.,/:@%", std::string(1, static_cast<char>(c)));
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return std::string(word);
  return "'" + replace_all(std::string(word), "'", "'\\''") + "'";
}

std::string shell_command(const std::vector<std::string>& words) {
  std::vector<std::string> quoted(words.size());
  std::ranges::transform(words, quoted.begin(), shell_quote);
  return join(quoted, " ");
}

std::string quote_for_cpp(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') literal += '\\';
    literal += static_cast<unsigned char>(c) < ' ' ? fmt::format("\\{:03o}", static_cast<int>(c)) : std::string(1, c);
  }
  return literal + '"';
}

std::string did_you_mean(std::string_view word, const std::vector<std::string>& candidates) {
  constexpr std::size_t longest_worth_comparing = 256;
  std::size_t best = std::min<std::size_t>(word.size() / 3, 4) + 2;
  std::string advice;
  for (const std::string& candidate : candidates) {
    if (std::max(word.size(), candidate.size()) > longest_worth_comparing) continue;
    if (const std::size_t distance = edit_distance(word, candidate); distance < best) {
      best = distance;
      advice = fmt::format("; did you mean '{}'?", candidate);
    }
  }
  return advice;
}

std::string with_commas(std::uint64_t number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string counted(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : "s");
}

}  // namespace warpcheck
