#include "cpu/translation/cpu_declarations.hpp"

#include <algorithm>
#include <utility>

namespace warpcheck {
namespace {

bool is_class_key(const SourceToken& token) { return token.is_any({"struct", "class", "union", "enum"}); }

bool is_telling_keyword(const SourceToken& token) {
  return is_class_key(token) || token.is_any({"__global__", "__device__", "__constant__", "__shared__", "const",
                                              "constexpr", "consteval", "extern", "typedef", "using", "namespace",
                                              "template", "concept", "operator", "final", "inline"});
}

// Returns the position after the template argument list that opens at `at`, or `at` if no list opens there.
std::size_t after_angles(const SourceTokens& tokens, std::size_t at) {
  int depth = 0;
  for (std::size_t index = at; tokens[at].text == "<" && !tokens[index].is_any({";", ""});
       index = tokens.after(index)) {
    // A `<` opens a list only after a word. After a literal or a parenthesis it is a comparison.
    depth += tokens[index].text == "<" && tokens[index - 1].is_word ? 1 : 0;
    depth -= tokens[index].text == ">" ? 1 : 0;
    if (depth == 0) {
      return index + 1;
    }
  }
  return at;
}

class DeclarationReader {
 public:
  DeclarationReader(const SourceTokens& tokens, std::size_t begin) : tokens_(tokens), at_(begin) {
    result_.range.begin = begin;
  }

  Declaration read(std::size_t limit) && {
    while (at_ < limit && result_.body.empty() && tokens_[at_].text != ";") {
      at_ = tokens_[at_].is_word ? read_word() : read_punctuation();
    }
    result_.range.end = std::min(result_.body.empty() ? at_ + 1 : at_, limit);
    return std::move(result_);
  }

 private:
  enum class Part { declarator, class_head, bases, after_parameters, member_initialisers, initialiser };

  std::size_t read_word() {
    const SourceToken& word = tokens_[at_];
    if (takes_parentheses(word) && tokens_[at_ + 1].text == "(") {
      return tokens_.after(at_ + 1);
    }
    if (part_ == Part::initialiser) {
      return at_ + 1;
    }
    if (is_telling_keyword(word)) {
      result_.keywords.insert(word.text);
    }
    if (word.text == "operator") {
      return after_operator_name();
    }

    const std::size_t next = after_angles(tokens_, at_ + 1);
    if (part_ == Part::declarator && is_class_key(word)) {
      part_ = Part::class_head;
    } else if (part_ == Part::class_head && !is_telling_keyword(word) && tokens_[next].text != "::") {
      result_.class_name = at_;
      part_ = tokens_[next].is_any({":", "{", "final"}) ? Part::bases : Part::declarator;
    } else if (part_ == Part::declarator && !is_telling_keyword(word) && !opens_pointer_declarator(next) &&
               tokens_[next].is_any({"(", "[", "=", ",", ";", "{", "__attribute__"})) {
      result_.names.push_back(at_);
    }
    return next;
  }

  std::size_t after_operator_name() const {
    std::size_t next = at_ + 2;
    while (!tokens_[next].is_any({"(", ";", ""})) {
      ++next;
    }
    return next;
  }

  // Returns whether the token at `at` opens a declarator such as the `(*pick)` of `float (*pick)(float)`.
  bool opens_pointer_declarator(std::size_t at) const {
    return tokens_[at].text == "(" && tokens_[at + 1].is_any({"*", "&"});
  }

  std::size_t read_punctuation() {
    const std::string_view mark = tokens_[at_].text;
    if (mark == "{") {
      read_braces();
    } else if (mark == "(" && part_ == Part::declarator) {
      read_parentheses();
    } else if (mark == "=") {
      part_ = Part::initialiser;
    } else if (mark == "," && (part_ == Part::initialiser || part_ == Part::after_parameters)) {
      part_ = Part::declarator;
    } else if (mark == ":" && part_ == Part::class_head) {
      part_ = Part::bases;
    } else if (mark == ":" && part_ == Part::after_parameters) {
      part_ = Part::member_initialisers;
      initialisers_begin_ = at_;
    }
    return tokens_.after(at_);
  }

  void read_parentheses() {
    if (opens_pointer_declarator(at_)) {
      std::size_t name = at_ + 1;
      while (tokens_[name].is_any({"*", "&", "const", "volatile", "__restrict__"})) {
        ++name;
      }
      result_.names.push_back(name);
    } else {
      // Parameters that follow a declarator like `(*pick)` belong to the pointer's type, and declare no function.
      result_.has_parameters |= !opens_pointer_declarator(tokens_[at_ - 1].partner);
      part_ = Part::after_parameters;
    }
  }

  void read_braces() {
    const bool initialises_member = tokens_[at_ - 1].is_word || tokens_[at_ - 1].text == ">";
    if (part_ == Part::class_head || part_ == Part::bases) {
      result_.members = {at_ + 1, std::max(at_ + 1, tokens_[at_].partner)};
      part_ = Part::declarator;
    } else if (part_ == Part::after_parameters && result_.has_parameters) {
      result_.body = {at_, tokens_.after(at_)};
    } else if (part_ == Part::member_initialisers && !initialises_member) {
      result_.body = {initialisers_begin_, tokens_.after(at_)};
    }
  }

  const SourceTokens& tokens_;
  std::size_t at_;
  Part part_ = Part::declarator;
  std::size_t initialisers_begin_ = 0;
  Declaration result_;
};

struct OpenScope {
  std::size_t brace;
  std::string names;
};

// Recognises `namespace a::b {` or `extern "C" {` at `at`.
std::optional<OpenScope> scope_opening_at(const SourceTokens& tokens, std::size_t at) {
  if (tokens[at].text == "extern" && tokens[at + 2].text == "{") {
    return OpenScope{at + 2, ""};
  }
  at += tokens[at].text == "inline" ? 1 : 0;
  if (tokens[at].text != "namespace") {
    return std::nullopt;
  }
  std::string names;
  for (++at; !tokens[at].is_any({"{", "=", ";", ""}); at = tokens.after(at)) {
    if (tokens[at].is_word && tokens[at].text != "inline" && !takes_parentheses(tokens[at])) {
      names.append(tokens[at].text).append("::");
    }
  }
  return tokens[at].text == "{" ? std::optional(OpenScope{at, names}) : std::nullopt;
}

}  // namespace

bool takes_parentheses(const SourceToken& token) {
  return token.is_any({"__attribute__", "alignas", "decltype", "typeof", "__typeof__", "noexcept", "throw", "explicit",
                       "requires", "__launch_bounds__", "__cluster_dims__"});
}

bool Declaration::is_for_device() const {
  return has("__global__") || has("__device__") || has("__constant__") || has("__shared__");
}

bool Declaration::is_for_host_only() const {
  if (is_for_device() || has("constexpr") || has("consteval")) {
    return false;
  }
  const bool names_a_type = (class_name && !has_parameters) || !members.empty() || has("typedef") || has("using") ||
                            has("namespace") || has("concept");
  return !body.empty() || !(names_a_type || has("const"));
}

Declaration read_declaration(const SourceTokens& tokens, std::size_t begin, std::size_t limit) {
  return DeclarationReader(tokens, begin).read(limit);
}

std::vector<Declaration> read_declarations(const SourceTokens& tokens, TokenRange range) {
  std::vector<Declaration> declarations;
  std::vector<std::string> scopes{""};
  for (std::size_t at = range.begin; at < range.end;) {
    if (const auto opening = scope_opening_at(tokens, at)) {
      scopes.push_back(scopes.back() + opening->names);
      at = opening->brace + 1;
    } else if (tokens[at].is_any({"}", ";"})) {
      if (tokens[at].text == "}" && scopes.size() > 1) {
        scopes.pop_back();
      }
      ++at;
    } else {
      declarations.push_back(read_declaration(tokens, at, range.end));
      declarations.back().scope = scopes.back();
      at = declarations.back().range.end;
    }
  }
  return declarations;
}

}  // namespace warpcheck
