#include "triage/trial.hpp"

#include <array>

#include "model/cuda_error.hpp"

namespace warpcheck {

std::string_view name_of(Experiment experiment) {
  constexpr auto names =
      std::to_array<std::string_view>({"again",           "same_model",    "other_model",   "driver",    "cpu_run",
                                       "cpu_sanitizer",   "gpu_sanitizer", "eager_loading", "no_fusing", "no_fast_math",
                                       "front_end_level", "ptxas_level",   "device_debug",  "jit",       "machine_code",
                                       "ptx_only",        "target",        "toolkit",       "good_ptx",  "good_ptxas"});
  return names.at(static_cast<std::size_t>(experiment));
}

std::string_view name_of(Answer answer) {
  constexpr auto names = std::to_array<std::string_view>({"right", "wrong", "unsteady", "unclear", "not_tried"});
  return names.at(static_cast<std::size_t>(answer));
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

bool is_incompatibility(const Result& failure) {
  const int error = failure.symptoms.cuda_error;
  return error == cuda_error::no_binary_for_gpu || error == cuda_error::unsupported_ptx_version;
}

}  // namespace warpcheck
