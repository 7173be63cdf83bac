#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/result.hpp"

namespace warpcheck {

enum class Experiment {
  again,
  same_model,   // another GPU of the same name
  other_model,  // another kind of GPU
  driver,       // the same GPU under another driver
  cpu_run,
  cpu_sanitizer,
  gpu_sanitizer,
  eager_loading,
  no_fusing,
  no_fast_math,
  front_end_level,
  ptxas_level,
  device_debug,
  jit,           // the driver's JIT, for a lane that runs machine code
  machine_code,  // machine code, for a lane that runs through the JIT
  ptx_only,      // compiling only as far as PTX, for a build that fails
  target,        // another of the case's targets
  toolkit,
  good_ptx,    // a good toolkit's PTX through the bad one's ptxas
  good_ptxas,  // the bad toolkit's PTX through a good one's ptxas
};

enum class Answer {
  right,
  wrong,
  unsteady,  // wrong, then right
  unclear,   // failed in a way that says nothing about the failure being triaged
  not_tried,
};

// One experiment and its outcome.
struct Trial {
  Experiment experiment = Experiment::again;
  std::string title;    // "with -Xptxas -O0"
  std::string setting;  // the value tried: "-O0", "12.4.131", "racecheck", a GPU's UUID
  Answer answer = Answer::not_tried;
  std::string detail;  // the evidence, or why the experiment was not tried
  std::string output_hash;
};

std::string_view name_of(Experiment experiment);
std::string_view name_of(Answer answer);

// Returns whether a failure with this cause is detected before anything executes.
constexpr bool is_static(Cause cause) {
  return cause == Cause::build || cause == Cause::resources || cause == Cause::arguments;
}

// Returns what an experiment's `result` says about the `failure` being triaged.
Answer answer_in(const Result& result, const Result& failure);

// Whether the failure is a driver's refusal of code that is too new, or for another architecture.
bool is_incompatibility(const Result& failure);

}  // namespace warpcheck
