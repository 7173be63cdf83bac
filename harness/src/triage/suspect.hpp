#pragma once

#include <optional>
#include <vector>

#include "triage/laboratory.hpp"

namespace warpcheck {

// The chosen lanes whose latest result is a failure, known or not; the latest run's come first.
std::vector<Result> stored_failures(Laboratory& laboratory, Selection selection);

// The result's lane on this machine, on its own GPU or else on one like it. With no GPU here, it has no device.
// Nothing if its toolkit is missing, or if there are GPUs here and none is like its own.
std::optional<Suspect> suspect_from(const Result& result, Laboratory& laboratory);

// A lane that can be built here for a result that has none: with the newest toolkit if its own is missing, and no
// device.
Suspect stand_in_for(const Result& result, Laboratory& laboratory);

// The first of the results that is a failure and has a lane here.
std::optional<Suspect> first_suspect(const std::vector<Result>& results, Laboratory& laboratory);

}  // namespace warpcheck
