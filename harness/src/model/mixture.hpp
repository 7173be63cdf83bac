#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "model/toolkit.hpp"

namespace warpcheck {

// How triage divides a test's kernels, or a project's source files, between the bad compiler and a good one.
struct Mixture {
  std::filesystem::path notes;  // a folder, in whose file `names` the run lists them
  // For kernels, this is the `notes` of a good run, and empty if all stay with the bad compiler. For files it is a good
  // nvcc, and empty for the bad one without ptxas's optimiser.
  std::filesystem::path good;
  std::vector<std::string> kept;  // those that stay with the bad compiler
};

// What triage changes about the compilers that run with a test.
struct JitExperiment {
  const Toolkit* toolkit = nullptr;  // null for those that the packages bring
  bool optimises = true;
  bool fuses = true;
  Mixture kernels;
  std::string captured;  // the kernel whose launches are written as cases
};

}  // namespace warpcheck
