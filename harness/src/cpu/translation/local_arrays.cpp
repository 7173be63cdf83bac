#include "cpu/translation/local_arrays.hpp"

#include <fmt/format.h>

#include "cpu/translation/cpu_declarations.hpp"

namespace warpcheck {
namespace {

// A name right after a type tells a declaration from an expression. Any statement in doubt is left alone.
std::string calls_for(const SourceTokens& tokens, TokenRange statement) {
  std::string calls;
  bool declares = false;
  int angles = 0;
  for (std::size_t at = statement.begin; at < statement.end; at = tokens.after(at)) {
    const SourceToken& token = tokens[at];
    if (token.is_any(
            {"return", "case", "else", "do", "new", "delete", "static", "extern", "typedef", "using", "__shared__"}))
      return {};
    const bool fits_a_type =
        token.is_word || angles > 0 || token.is_any({"::", "<"}) || takes_parentheses(tokens[at - 1]);
    if (!fits_a_type && !(declares && token.is_any({",", "["}))) break;
    angles += token.text == "<" ? 1 : token.text == ">" ? -1 : token.text == ">>" ? -2 : 0;
    if (!token.is_word || angles != 0 || at == statement.begin) continue;
    declares |= tokens[at - 1].is_word || tokens[at - 1].is_any({">", ">>"});
    std::size_t end = at + 1;
    while (tokens[end].text == "[") end = tokens.after(end);
    if (declares && end > at + 1 && tokens[end].is_any({",", ";"}))
      calls += fmt::format(" ::warpcheck::poison_local({});", token.text);
  }
  return calls;
}

}  // namespace

void poison_local_arrays(SourceTokens& tokens, TokenRange statements) {
  std::size_t start = statements.begin;
  bool defines_class = false;
  for (std::size_t at = start; at < statements.end; at = tokens.after(at)) {
    defines_class |= tokens[at].is_any({"struct", "class", "union"});
    if (!tokens[at].is_any({";", "{"})) continue;
    if (tokens[at].text == "{") {
      if (!defines_class) poison_local_arrays(tokens, {at + 1, tokens[at].partner});
    } else if (const std::string calls = calls_for(tokens, {start, at}); !calls.empty()) {
      tokens.rewrite(at, ";" + calls);
    }
    start = tokens.after(at);
    defines_class = false;
  }
}

}  // namespace warpcheck
