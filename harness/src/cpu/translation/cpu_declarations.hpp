#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "cpu/translation/cpu_tokens.hpp"

namespace warpcheck {

// The outline of one C++ declaration, read from its punctuation alone. A misreading can only keep too much or cut
// too much, and then the host compiler refuses the source.
struct Declaration {
  TokenRange range;
  std::string scope;                    // "outer::inner::", without unnamed namespaces
  std::set<std::string_view> keywords;  // those outside all brackets: `typedef`, `const`, `__device__`, ...
  std::vector<std::size_t> names;       // the functions, variables and aliases that it declares
  std::optional<std::size_t> class_name;
  TokenRange members;  // between a class's braces
  TokenRange body;     // a function's, from its member initialisers to its closing brace
  bool has_parameters = false;

  bool has(std::string_view keyword) const { return keywords.contains(keyword); }
  bool is_for_device() const;
  // Device code cannot use it, and it may need what only the toolkit declares.
  bool is_for_host_only() const;
};

Declaration read_declaration(const SourceTokens& tokens, std::size_t begin, std::size_t limit);
// Those at namespace scope, in order, or the members of a class.
std::vector<Declaration> read_declarations(const SourceTokens& tokens, TokenRange range);

// A word whose parentheses hold no parameters: `alignas`, `decltype`, `__launch_bounds__`, ...
bool takes_parentheses(const SourceToken& token);

}  // namespace warpcheck
