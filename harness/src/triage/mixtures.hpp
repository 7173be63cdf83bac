#pragma once

#include "triage/halving.hpp"
#include "triage/laboratory.hpp"
#include "triage/trial.hpp"

namespace warpcheck {

// These are the settings of the trials of Experiment::mixture.
inline constexpr std::string_view mixing_kernels = "kernel";
inline constexpr std::string_view mixing_files = "file";

// Gives all kernels or source files to the `good` compiler of a Mixture, and then leaves ever fewer to the lane's own.
// Returns those that the failure needs, or none if the mixtures do not tell.
Names try_mixtures(std::string_view part, const fs::path& good, const Variant& lane, const Result& failure,
                   Laboratory& laboratory, const AddTrial& add);

const Trial* smallest_wrong_mixture(const std::vector<Trial>& trials);

// Returns the names that a run has listed in the `notes` of its Mixture, sorted and each once.
Names names_noted_in(const fs::path& notes);

}  // namespace warpcheck
