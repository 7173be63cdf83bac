#pragma once

#include <optional>
#include <vector>

#include "triage/laboratory.hpp"

namespace warpcheck {

// Returns the result's own device, or else the most similar one of its compute capability.
std::optional<DeviceInfo> device_like(const Result& result, const std::vector<DeviceInfo>& devices);

// Returns the failures, known or not, that are the latest verdict of a chosen lane. New failures precede known
// failures, and each group is sorted newest first.
std::vector<Result> stored_failures(Laboratory& laboratory, Selection selection);

// Recreates the result's lane on this machine, on the same GPU or a similar GPU, or with no device if there is no GPU.
// Returns nullopt if the toolkit is missing, or if there are GPUs but none has the result's compute capability.
std::optional<Suspect> suspect_from(const Result& result, Laboratory& laboratory);

// Returns a lane with no device for a result whose own lane cannot run here. It uses the result's toolkit if that is
// available, and otherwise the newest.
Suspect stand_in_for(const Result& result, Laboratory& laboratory);

// Returns the suspect for the first failure among the results whose lane can be recreated on this machine.
std::optional<Suspect> first_suspect(const std::vector<Result>& results, Laboratory& laboratory);

}  // namespace warpcheck
