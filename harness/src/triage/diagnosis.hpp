#pragma once

#include <string>
#include <vector>

#include "triage/trial.hpp"

namespace warpcheck {

enum class Culprit {
  none,  // the case does not fail now
  the_case,
  earlier_test,
  card,
  gpu_model,
  driver,  // the driver cannot load this build, or runs it wrongly
  jit,
  ptxas_optimiser,
  ptxas,
  front_end,
  library,  // a header of CCCL
  toolkit,  // the stage at fault is unknown
  unsteady,
  unknown,
};

std::string_view name_of(Culprit culprit);

// The range of failing toolkits or drivers around the suspect's, and the good one on each side. Each is a version, or
// empty.
struct ReleaseSpan {
  std::string last_good;
  std::string first_bad;
  std::string last_bad;
  std::string next_good;
};

struct Diagnosis {
  Culprit culprit = Culprit::unknown;
  std::string summary;  // "ptxas optimiser: right at -O0, wrong from -O1; 12.4.131 good, 12.6.85 bad"
  std::string evidence;
  std::string caveat;  // what the experiments could not rule out
  std::string workaround;
  std::vector<std::string> next_steps;  // what could decide, if the experiments have not
  std::vector<std::string> earlier_tests;
  std::vector<std::string> kernels;  // these or `files` are what the bad compiler gets wrong
  std::vector<std::string> files;
  ReleaseSpan toolkits;
  ReleaseSpan drivers;
};

Diagnosis diagnose(const Result& failure, const std::vector<Trial>& trials);

// Returns a `known` entry, as YAML for the case's file, that covers this failure and no trial that was right. Empty if
// the case or its suite is at fault, if it does not fail each time, or if it has passed and the cause is unknown.
std::string known_entry_for(const Result& failure, const std::vector<Trial>& trials, const Diagnosis& diagnosis);

}  // namespace warpcheck
