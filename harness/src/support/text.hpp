#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace warpcheck {

std::string_view trim(std::string_view text);
// Keeps empty pieces, but returns no pieces for an empty text.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& pieces, std::string_view separator);
bool contains(std::string_view text, std::string_view part);
// Returns whether `word` occurs in the text with no letter, digit or underscore beside it.
bool mentions(std::string_view text, std::string_view word);
std::string replace_all(std::string text, std::string_view from, std::string_view to);
std::string_view first_line(std::string_view text);
std::string indent(std::string_view text, std::string_view prefix);
// Cuts the middle out of a long text, leaving about `limit` bytes. Never splits a UTF-8 character.
std::string shorten(std::string_view text, std::size_t limit);

// Only `*` and `?` are wildcards. Brackets match literally, since case names contain them.
bool glob_match(std::string_view pattern, std::string_view text);
bool any_glob_matches(const std::vector<std::string>& patterns, std::string_view text);
inline bool is_glob(std::string_view text) { return text.find_first_of("*?") != std::string_view::npos; }

std::string shell_quote(std::string_view word);
std::string shell_command(const std::vector<std::string>& words);
// Returns the text as a C++ string literal.
std::string quote_for_cpp(std::string_view text);

// Returns "; did you mean 'x'?" for the nearest candidate, or an empty string if no candidate is near.
std::string did_you_mean(std::string_view word, const std::vector<std::string>& candidates);
// "65,536"
std::string with_commas(std::uint64_t number);
// "1 case", "1,200 cases"
std::string counted(std::uint64_t number, std::string_view noun);

}  // namespace warpcheck
