#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "cpu/translation/cpu_declarations.hpp"
#include "cpu/translation/cpu_tokens.hpp"

namespace warpcheck {

// Rewritten code may call these functions of runtime/cpu/, so they are always kept.
inline constexpr std::array<std::string_view, 6> rewriting_hooks{"static_shared", "dynamic_shared", "launch_bounds",
                                                                 "closing_brace", "failed_assert",  "poison_local"};

// Removes the bodies of a class's host-only member functions. Their declarations stay, so the layout is unchanged.
void remove_host_members(SourceTokens& tokens, const Declaration& declaration);

// Turns a definition in a .c file, which the C compiler gets separately, into a declaration that C++ accepts. Other
// files can name nothing that is static there, so that stays and is compiled as C++.
void declare_what_c_defines(SourceTokens& tokens, const Declaration& declaration);

// Rewrites the CUDA constructs in a declaration as plain C++.
void rewrite_for_host(SourceTokens& tokens, const Declaration& declaration);

// Describes the first construct in `range` that only a GPU can run, as "file:line: what".
std::optional<std::string> find_gpu_feature(const SourceTokens& tokens, TokenRange range);

}  // namespace warpcheck
