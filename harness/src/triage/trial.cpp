#include "triage/trial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "model/cuda_error.hpp"
#include "model/device_info.hpp"
#include "support/enum_names.hpp"

namespace warpcheck {

Trial gpu_trial(const std::string& device, const std::string& name, bool is_same_model) {
  return {is_same_model ? Experiment::same_model : Experiment::other_model,
          fmt::format("on {} ({})", short_device(device), name), device};
}

Trial driver_trial(const std::string& release) { return {Experiment::driver, "under driver " + release, release}; }

Trial toolkit_trial(const std::string& version, Experiment experiment) {
  return {experiment, (experiment == Experiment::toolkit ? "with toolkit " : "compiling as it runs with ") + version,
          version};
}

const Trial* find_trial(Experiment experiment, Answer answer, const std::vector<Trial>& trials) {
  const auto found = std::ranges::find_if(
      trials, [&](const Trial& trial) { return trial.experiment == experiment && trial.answer == answer; });
  return found == trials.end() ? nullptr : &*found;
}

const Trial* find_like(const Trial& trial, const std::vector<Trial>& trials) {
  const auto found = std::ranges::find_if(trials, [&](const Trial& other) {
    return other.experiment == trial.experiment && other.setting == trial.setting;
  });
  return found == trials.end() ? nullptr : &*found;
}

std::string_view name_of(Experiment experiment) {
  using enum Experiment;
  constexpr auto names = enum_names<Experiment>({{again, "again"},
                                                 {same_code, "same_code"},
                                                 {other_revision, "other_revision"},
                                                 {after_tests, "after_tests"},
                                                 {after_needed, "after_needed"},
                                                 {same_model, "same_model"},
                                                 {other_model, "other_model"},
                                                 {driver, "driver"},
                                                 {cpu_run, "cpu_run"},
                                                 {cpu_sanitizer, "cpu_sanitizer"},
                                                 {gpu_sanitizer, "gpu_sanitizer"},
                                                 {eager_loading, "eager_loading"},
                                                 {no_fusing, "no_fusing"},
                                                 {no_fast_math, "no_fast_math"},
                                                 {no_limits, "no_limits"},
                                                 {front_end_level, "front_end_level"},
                                                 {ptxas_level, "ptxas_level"},
                                                 {device_debug, "device_debug"},
                                                 {jit, "jit"},
                                                 {machine_code, "machine_code"},
                                                 {ptx_only, "ptx_only"},
                                                 {target, "target"},
                                                 {toolkit, "toolkit"},
                                                 {good_ptx, "good_ptx"},
                                                 {good_ptxas, "good_ptxas"},
                                                 {good_headers, "good_headers"},
                                                 {bad_headers, "bad_headers"},
                                                 {runtime_level, "runtime_level"},
                                                 {runtime_fusing, "runtime_fusing"},
                                                 {runtime_toolkit, "runtime_toolkit"},
                                                 {mixture, "mixture"}});
  return names.of(experiment);
}

std::string_view name_of(Answer answer) {
  using enum Answer;
  constexpr auto names = enum_names<Answer>(
      {{right, "right"}, {wrong, "wrong"}, {unsteady, "unsteady"}, {unclear, "unclear"}, {not_tried, "not_tried"}});
  return names.of(answer);
}

Answer answer_in(const Result& result, const Result& failure) {
  const Cause sought = failure.cause;
  switch (result.status) {
    case Status::pass:
    case Status::xpass: return Answer::right;
    case Status::built: return is_static(sought) ? Answer::right : Answer::not_tried;
    case Status::skip:
    case Status::error: return Answer::not_tried;
    case Status::fail:
    case Status::xfail:
    case Status::flaky: break;
  }
  // Wrong code may show as a mismatch in one build and as a fault in the next, so those causes count as the same
  // failure. A timeout or a static failure does not: a -G build may simply be too slow or too large.
  const auto stands_apart = [](Cause cause) { return is_static(cause) || cause == Cause::timeout; };
  if (result.cause != sought && (stands_apart(result.cause) || stands_apart(sought))) return Answer::unclear;
  if (result.symptoms.compiler_crashed != failure.symptoms.compiler_crashed ||
      result.symptoms.compiler_hung != failure.symptoms.compiler_hung)
    return Answer::unclear;
  return result.status == Status::flaky ? Answer::unsteady : Answer::wrong;
}

Trial answered(Trial trial, const Result& result, const Result& failure) {
  trial.answer = answer_in(result, failure);
  trial.output_hash = result.output_hash;
  if (trial.answer != Answer::right) trial.detail = result.detail;
  if (trial.answer == Answer::not_tried && result.status == Status::built) trial.detail = "the GPU cannot load it";
  return trial;
}

Result result_like(const Result& failure, const std::vector<Result>& results) {
  auto found = std::ranges::find(results, failure.case_name, &Result::case_name);
  // Another test never stands in for the failing one, but a fault of the whole case does.
  if (found == results.end() && !failure.test.empty()) found = std::ranges::find(results, "", &Result::test);
  if (found != results.end()) return *found;
  if (results.empty() || !failure.test.empty()) return {.status = Status::skip, .detail = "it has nothing to run"};
  found = std::ranges::find(results, Status::fail, &Result::status);
  return found == results.end() ? results[0] : *found;
}

bool is_incompatibility(const Result& failure) {
  const int error = failure.symptoms.cuda_error;
  return error == cuda_error::no_binary_for_gpu || error == cuda_error::unsupported_ptx_version;
}

}  // namespace warpcheck
