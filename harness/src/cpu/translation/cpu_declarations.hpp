#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "cpu/translation/cpu_tokens.hpp"

namespace warpcheck {

// The outline of one C++ declaration, read from its punctuation and keywords without a full parse. A misreading can
// only keep or remove too much code, and then the host compiler rejects the source.
struct Declaration {
  TokenRange range;
  std::string scope;                    // "outer::inner::", without unnamed namespaces
  std::set<std::string_view> keywords;  // the keywords outside all brackets: `typedef`, `const`, `__device__`, ...
  std::vector<std::size_t> names;       // the functions, variables and aliases that it declares
  std::optional<std::size_t> class_name;
  TokenRange members;  // the tokens between a class's braces
  TokenRange body;     // a function's body, from its member initialisers to its closing brace
  bool has_parameters = false;

  bool has(std::string_view keyword) const { return keywords.contains(keyword); }
  bool is_for_device() const;
  // Returns whether device code cannot use this declaration. Such a declaration is removed, because it may need names
  // that only the CUDA toolkit declares.
  bool is_for_host_only() const;
};

Declaration read_declaration(const SourceTokens& tokens, std::size_t begin, std::size_t limit);
// Returns the declarations in `range`, in order. It descends into namespaces, but not into classes or functions.
std::vector<Declaration> read_declarations(const SourceTokens& tokens, TokenRange range);

// Returns whether parentheses after this word are not a parameter list, as with `alignas` or `__launch_bounds__`.
bool takes_parentheses(const SourceToken& token);

}  // namespace warpcheck
