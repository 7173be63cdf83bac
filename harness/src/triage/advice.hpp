#pragma once

#include "triage/diagnosis.hpp"

namespace warpcheck {

std::string blame_step(const Result& failure);

ReleaseSpan release_span(Experiment experiment, const std::string& own, const std::vector<Trial>& trials);

// Adds what a user can do about the culprit: the releases to avoid, a way round it, and what is still open.
Diagnosis with_advice(Diagnosis diagnosis, const Result& failure, const std::vector<Trial>& trials);

}  // namespace warpcheck
