#pragma once

#include <string>
#include <vector>

#include "triage/trial.hpp"

namespace warpcheck {

enum class Culprit {
  none,  // the case does not fail now
  the_case,
  card,
  gpu_model,
  driver,  // the driver cannot load this build
  jit,
  ptxas_optimiser,
  ptxas,
  front_end,
  toolkit,  // the stage at fault is unknown
  unsteady,
  unknown,
};

std::string_view name_of(Culprit culprit);

// The range of failing toolkits around the suspect's, and the good toolkit on each side. Each is a version, or empty.
struct ToolkitSpan {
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
  ToolkitSpan toolkits;
};

ToolkitSpan toolkit_span(const Result& failure, const std::vector<Trial>& trials);

Diagnosis diagnose(const Result& failure, const std::vector<Trial>& trials);

// Returns a `known` entry, as YAML for the case's file, that matches this failure. Empty if the culprit is `none`.
std::string known_entry_for(const Result& failure, const Diagnosis& diagnosis);

}  // namespace warpcheck
