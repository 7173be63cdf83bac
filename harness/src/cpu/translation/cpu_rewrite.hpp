#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "cpu/translation/cpu_declarations.hpp"
#include "cpu/translation/cpu_tokens.hpp"

namespace warpcheck {

// What rewritten code may call in runtime/cpu/.
inline constexpr std::array<std::string_view, 5> rewriting_hooks{"static_shared", "dynamic_shared", "launch_bounds",
                                                                 "closing_brace", "failed_assert"};

// Leaves a class's host functions declared but not defined, which keeps its layout.
void remove_host_members(SourceTokens& tokens, const Declaration& declaration);

// Turns what is CUDA in a declaration into C++.
void rewrite_for_host(SourceTokens& tokens, const Declaration& declaration);

// The first thing in `range` that only a GPU can run, as "file:line: what".
std::optional<std::string> find_gpu_feature(const SourceTokens& tokens, TokenRange range);

}  // namespace warpcheck
