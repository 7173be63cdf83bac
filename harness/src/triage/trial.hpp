#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "model/result.hpp"

namespace warpcheck {

enum class Experiment {
  again,
  same_code,       // in the history, on this card
  other_revision,  // in the history, with the same toolkit, target, driver and kind of GPU
  after_tests,     // a test that is right alone, after others of its suite
  after_needed,    // again, after only those that the failure seems to need
  same_model,      // another GPU of the same name
  other_model,     // another kind of GPU
  driver,          // the same GPU under another driver
  cpu_run,
  cpu_sanitizer,
  gpu_sanitizer,
  eager_loading,
  no_fusing,
  no_fast_math,
  no_limits,
  front_end_level,
  ptxas_level,
  device_debug,
  jit,           // the driver's JIT, for a lane that runs machine code
  machine_code,  // machine code, for a lane that runs through the JIT
  ptx_only,      // compiling only as far as PTX, for a build that fails
  target,        // another of the case's targets
  toolkit,
  good_ptx,      // a good toolkit's PTX through the bad one's ptxas
  good_ptxas,    // the bad toolkit's PTX through a good one's ptxas
  good_headers,  // a good toolkit's CCCL with the bad one's compiler
  bad_headers,   // the bad toolkit's CCCL with a good one's compiler
  // These three change the compilers that run with a test.
  runtime_level,
  runtime_fusing,
  runtime_toolkit,  // in place of those that no lane of a toolkit stands for
  mixture,          // a good compiler for all but some kernels or source files
};

enum class Answer {
  right,
  wrong,
  unsteady,  // wrong, then right
  unclear,   // failed in a way that says nothing about the failure being triaged
  not_tried,
};

// How often a failure is repeated before it counts as steady.
inline constexpr int fresh_processes = 5;

// One experiment and its outcome.
struct Trial {
  Experiment experiment = Experiment::again;
  std::string title;    // "with -Xptxas -O0"
  std::string setting;  // the value tried: "-O0", "12.4.131", "racecheck", a GPU's UUID
  Answer answer = Answer::not_tried;
  std::string detail;  // the evidence, or why the experiment was not tried
  std::string output_hash;
  std::string run;  // the run that has answered it, if it is from the history
  // The tests that ran first, the headers that were exchanged, or what a mixture left to the bad compiler.
  std::vector<std::string> names;
};
using AddTrial = std::function<void(Trial)>;

// The history answers these experiments too, under the same titles and settings.
Trial gpu_trial(const std::string& device, const std::string& name, bool is_same_model);
Trial driver_trial(const std::string& release);
Trial toolkit_trial(const std::string& version, Experiment experiment = Experiment::toolkit);
// Returns the first trial of the experiment that has this answer, or null.
const Trial* find_trial(Experiment experiment, Answer answer, const std::vector<Trial>& trials);
// Returns the trial of the same experiment and setting, or null.
const Trial* find_like(const Trial& trial, const std::vector<Trial>& trials);

std::string_view name_of(Experiment experiment);
std::string_view name_of(Answer answer);

// Returns whether a failure with this cause is detected before anything executes.
constexpr bool is_static(Cause cause) {
  return cause == Cause::build || cause == Cause::resources || cause == Cause::arguments;
}

// Returns what an experiment's `result` says about the `failure` being triaged.
Answer answer_in(const Result& result, const Result& failure);

// Returns the trial with that answer and its evidence.
Trial answered(Trial trial, const Result& result, const Result& failure);
// Returns the result named like the failure, or else the first failure, or else the first result.
Result result_like(const Result& failure, const std::vector<Result>& results);

// Whether the failure is a driver's refusal of code that is too new, or for another architecture.
bool is_incompatibility(const Result& failure);

}  // namespace warpcheck
