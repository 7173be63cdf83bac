#pragma once

#include "triage/laboratory.hpp"

namespace warpcheck {

// Finds the Triton or CuPy kernel that makes a project's test fail, and writes one of its launches into `folder` as a
// kernel case. Returns that case's failure. Throws an InputError with the reason if no launch can stand for the test.
Suspect capture_kernel(const Suspect& test, Laboratory& laboratory, const fs::path& folder);

}  // namespace warpcheck
