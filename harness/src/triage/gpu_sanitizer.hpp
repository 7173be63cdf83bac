#pragma once

#include "run/sanitizer.hpp"
#include "triage/laboratory.hpp"
#include "triage/trial.hpp"

namespace warpcheck {

// One tool of compute-sanitizer on the failing lane. It is `wrong` only if the fault shows with -G too, since
// miscompiled code may stray from its memory as well.
Trial try_gpu_sanitizer(const Sanitizer& sanitizer, const Suspect& suspect, Laboratory& laboratory);

}  // namespace warpcheck
