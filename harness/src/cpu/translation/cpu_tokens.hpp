#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpcheck {

struct SourceToken {
  std::string_view text;
  std::string_view file;
  int line = 0;
  std::size_t partner = 0;  // the index of the matching bracket; for any other token, its own index
  bool is_word = false;
  bool is_runtime = false;  // true if the token comes from warpcheck's own headers in runtime/
  std::optional<std::string> rewritten;

  bool is_any(std::initializer_list<std::string_view> texts) const;
  std::string place() const;
};

// The tokens [begin, end).
struct TokenRange {
  std::size_t begin = 0;
  std::size_t end = 0;

  bool empty() const { return begin == end; }
};

// The preprocessor's output for one file. System headers have no tokens here, and pass through untouched.
class SourceTokens {
 public:
  SourceTokens(std::string preprocessed, std::string_view runtime_folder);
  SourceTokens(const SourceTokens&) = delete;
  SourceTokens& operator=(const SourceTokens&) = delete;

  std::size_t size() const { return tokens_.size(); }
  // Returns an empty token if `index` is out of range, so callers can look ahead or behind without checking.
  const SourceToken& operator[](std::size_t index) const;
  // Returns the position after a token or, for an opening bracket, after the matching closing bracket.
  std::size_t after(std::size_t index) const;

  void rewrite(std::size_t index, std::string text) { tokens_.at(index).rewritten = std::move(text); }
  void remove(TokenRange range);
  // Returns the text of `range` with any rewrites applied, and a space after each token.
  std::string spell(TokenRange range) const;
  // Returns the rewritten source without the `dropped` ranges, which must be sorted. Every line keeps its number.
  std::string render(const std::vector<TokenRange>& dropped) const;

 private:
  void match_brackets();

  std::string text_;
  std::vector<SourceToken> tokens_;
};

// Returns the identifiers and keywords in a piece of C++.
std::vector<std::string_view> words_in(std::string_view code);

}  // namespace warpcheck
