#include "cpu/translation/cpu_tokens.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <set>
#include <utility>

#include "support/text.hpp"

namespace warpcheck {
namespace {

bool is_digit_character(char c) { return c >= '0' && c <= '9'; }

// A backslash begins a universal character name.
bool is_word_character(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalnum(byte) != 0 || c == '_' || c == '$' || c == '\\' || byte >= 0x80;
}

std::size_t quoted_length(std::string_view rest) {
  std::size_t at = 1;
  while (at < rest.size() && rest[at] != rest[0] && rest[at] != '\n') {
    at += rest[at] == '\\' ? 2 : 1;
  }
  return std::min(at + 1, rest.size());
}

std::size_t raw_string_length(std::string_view rest, std::size_t quote) {
  const std::string closing = fmt::format("){}\"", rest.substr(quote + 1, rest.find('(', quote) - quote - 1));
  const std::size_t end = rest.find(closing, quote);
  return end == std::string_view::npos ? rest.size() : end + closing.size();
}

// Returns the length of the first token in `rest`. Punctuation is joined into one token only where that matters for
// reading declarations. `>>` stays two tokens, because each `>` may close a template argument list.
std::size_t token_length(std::string_view rest) {
  if (rest[0] == '"' || rest[0] == '\'') {
    return quoted_length(rest);
  }
  if (is_word_character(rest[0])) {
    const bool is_number = is_digit_character(rest[0]);
    std::size_t length = 1;
    while (length < rest.size() &&
           (is_word_character(rest[length]) || (is_number && (rest[length] == '\'' || rest[length] == '.')))) {
      ++length;
    }
    return rest.substr(length - 1).starts_with("R\"") ? raw_string_length(rest, length) : length;
  }
  for (const std::string_view joined : {"<<<", "<<", "<=", "==", "!=", "::", "->"}) {
    if (rest.starts_with(joined)) {
      return joined.size();
    }
  }
  return 1;
}

// A preprocessor line such as `# 12 "file" 1 3`. Flag 1 means that the file is entered, and 3 marks a system header.
struct LineMarker {
  int line = 0;
  std::string_view file;
  bool enters_system_header = false;
};

std::optional<LineMarker> parse_line_marker(std::string_view directive) {
  const std::size_t open = directive.find('"');
  const std::size_t close = directive.rfind('"');
  LineMarker marker;
  if (open == close || std::from_chars(&directive[2], &directive[open], marker.line).ec != std::errc{}) {
    return std::nullopt;
  }
  marker.file = directive.substr(open + 1, close - open - 1);
  marker.enters_system_header = directive.substr(close).starts_with("\" 1 3");
  return marker;
}

}  // namespace

bool SourceToken::is_any(std::initializer_list<std::string_view> texts) const {
  return std::ranges::find(texts, text) != texts.end();
}

std::string SourceToken::place() const { return fmt::format("{}:{}", file, line); }

SourceTokens::SourceTokens(std::string preprocessed, std::string_view runtime_folder) : text_(std::move(preprocessed)) {
  std::set<std::string_view> system_headers;
  SourceToken here;
  for (std::string_view rest = text_; !rest.empty();) {
    std::size_t length = 1;
    if (rest[0] == '#') {
      length = first_line(rest).size();
      if (const auto marker = parse_line_marker(rest.substr(0, length))) {
        here = {.file = marker->file, .line = marker->line - 1, .is_runtime = marker->file.starts_with(runtime_folder)};
        if (marker->enters_system_header) {
          system_headers.insert(marker->file);
        }
      }
      if (system_headers.contains(here.file)) {
        length = std::min(rest.find("\n#"), rest.size());
      }
    } else if (std::isspace(static_cast<unsigned char>(rest[0])) == 0) {
      length = token_length(rest);
      here.text = rest.substr(0, length);
      here.is_word = is_word_character(rest[0]) && !is_digit_character(rest[0]) && !here.text.ends_with('"');
      here.partner = tokens_.size();
      tokens_.push_back(here);
      here.line += static_cast<int>(std::ranges::count(here.text, '\n'));
    } else if (rest[0] == '\n') {
      ++here.line;
    }
    rest.remove_prefix(length);
  }
  match_brackets();
}

// A bracket that has no match stays its own partner, and the compiler will report it.
void SourceTokens::match_brackets() {
  std::vector<std::size_t> open;
  for (std::size_t index = 0; index < tokens_.size(); ++index) {
    if (tokens_[index].is_any({"(", "[", "{"})) {
      open.push_back(index);
    } else if (tokens_[index].is_any({")", "]", "}"}) && !open.empty()) {
      std::swap(tokens_[index].partner, tokens_[open.back()].partner);
      open.pop_back();
    }
  }
}

const SourceToken& SourceTokens::operator[](std::size_t index) const {
  static const SourceToken nothing;
  return index < tokens_.size() ? tokens_[index] : nothing;
}

std::size_t SourceTokens::after(std::size_t index) const { return std::max(index, (*this)[index].partner) + 1; }

void SourceTokens::remove(TokenRange range) {
  for (std::size_t index = range.begin; index < range.end; ++index) {
    rewrite(index, "");
  }
}

std::string SourceTokens::spell(TokenRange range) const {
  std::string text;
  for (std::size_t index = range.begin; index < range.end; ++index) {
    text += tokens_[index].rewritten.value_or(std::string(tokens_[index].text)) + " ";
  }
  return text;
}

std::string SourceTokens::render(const std::vector<TokenRange>& dropped) const {
  std::string result;
  result.reserve(text_.size());
  std::size_t copied = 0;
  auto next_dropped = dropped.begin();
  for (std::size_t index = 0; index < tokens_.size(); ++index) {
    while (next_dropped != dropped.end() && next_dropped->end <= index) {
      ++next_dropped;
    }
    const SourceToken& token = tokens_[index];
    const bool is_dropped = next_dropped != dropped.end() && next_dropped->begin <= index;
    if (is_dropped || token.rewritten) {
      const auto start = static_cast<std::size_t>(&token.text.front() - text_.data());
      result.append(text_, copied, start - copied);
      result += is_dropped ? "" : *token.rewritten + " ";
      result.append(std::ranges::count(token.text, '\n'), '\n');
      copied = start + token.text.size();
    }
  }
  return result.append(text_, copied);
}

std::vector<std::string_view> words_in(std::string_view code) {
  std::vector<std::string_view> words;
  while (!code.empty()) {
    const std::size_t length = token_length(code);
    if (is_word_character(code[0]) && !is_digit_character(code[0])) {
      words.push_back(code.substr(0, length));
    }
    code.remove_prefix(length);
  }
  return words;
}

}  // namespace warpcheck
