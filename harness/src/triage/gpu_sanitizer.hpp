#pragma once

#include "toolchain/sanitizer.hpp"
#include "triage/laboratory.hpp"
#include "triage/trial.hpp"

namespace warpcheck {

// Runs the failing lane under each tool of compute-sanitizer. A finding is `unclear` rather than `wrong` if a build
// with -G is clean, since miscompiled code can also make bad memory accesses.
void try_gpu_sanitizers(Sanitizer sanitizer, Variant lane, const Result& failure, Laboratory& laboratory,
                        const AddTrial& add);

}  // namespace warpcheck
