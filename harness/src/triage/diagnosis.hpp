#pragma once

#include <string>
#include <vector>

#include "triage/trial.hpp"

namespace warpcheck {

enum class Culprit {
  none,  // it does not fail now
  the_case,
  card,
  gpu_model,
  driver,  // it cannot load this build
  jit,
  ptxas_optimiser,
  ptxas,
  front_end,
  toolkit,  // some stage of it
  unsteady,
  unknown,
};

std::string_view name_of(Culprit culprit);

// The neighbours of the failing toolkit. Each is a version, or empty.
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
  std::string caveat;  // what the missing experiments leave open
  std::string workaround;
  ToolkitSpan toolkits;
};

ToolkitSpan toolkit_span(const Result& failure, const std::vector<Trial>& trials);

Diagnosis diagnose(const Result& failure, const std::vector<Trial>& trials);

// YAML for the case's file that foresees this failure. Empty if there is none.
std::string known_entry_for(const Result& failure, const Diagnosis& diagnosis);

}  // namespace warpcheck
