#pragma once

#include "toolchain/sanitizer.hpp"
#include "triage/laboratory.hpp"
#include "triage/trial.hpp"

namespace warpcheck {

// Runs the failing lane under one tool of compute-sanitizer. A finding is `unclear` rather than `wrong` if a build with
// -G is clean, since miscompiled code can also make bad memory accesses.
Trial try_gpu_sanitizer(const Sanitizer& sanitizer, Variant lane, Laboratory& laboratory);

}  // namespace warpcheck
