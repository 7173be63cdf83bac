#pragma once

#include <string>

#include "history/store/import.hpp"
#include "model/config.hpp"
#include "model/result.hpp"
#include "support/files.hpp"

namespace warpcheck {

// Imports the JUnit report of another CI as one part of a run. `lane` holds what the report cannot tell: the run, the
// case, the toolkit and the device. Throws an InputError, and imports nothing, if the report is not whole.
ImportSummary import_junit(const fs::path& report, Result lane, const Config& config);

}  // namespace warpcheck
