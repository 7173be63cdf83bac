#pragma once

#include "cpu/translation/cpu_tokens.hpp"

namespace warpcheck {

// Follows each declaration of an array without an initialiser, in these statements of a function, with a call that
// poisons it. Such arrays are a GPU's local memory.
void poison_local_arrays(SourceTokens& tokens, TokenRange statements);

}  // namespace warpcheck
