#include "triage/gpu_sanitizer.hpp"

#include "run/sanitizer_job.hpp"

namespace warpcheck {
namespace {

Verdict sanitized_verdict(const Sanitizer& sanitizer, const Variant& variant, const Suspect& suspect,
                          Laboratory& laboratory) {
  if (variant.instance.program) {
    Variant watched = variant;
    watched.sanitizer = sanitizer;
    if (!suspect.result.test.empty()) watched.instance.program->chosen_tests = {suspect.result.test};
    for (const Result& result : laboratory.run(watched)) {
      if (result.cause == Cause::sanitizer || result.cause == Cause::build || result.status == Status::error)
        return {result.status, result.cause, result.detail};
    }
    return Verdict::pass();
  }
  Verdict verdict;
  const auto obstacle = laboratory.with_job(
      variant, [&](const Job& job) { verdict = sanitize_kernels(job, laboratory.lease(*variant.device), sanitizer); });
  return obstacle ? Verdict::unknown(obstacle->cause, obstacle->detail) : verdict;
}

}  // namespace

Trial try_gpu_sanitizer(const Sanitizer& sanitizer, const Suspect& suspect, Laboratory& laboratory) {
  Variant lane = suspect.lane;
  lane.instance.limits = {};
  Variant with_lines = lane;
  add_line_info(with_lines.instance);
  const Verdict verdict = sanitized_verdict(sanitizer, with_lines, suspect, laboratory);
  Trial trial{Experiment::gpu_sanitizer, "under compute-sanitizer's " + sanitizer.tool, sanitizer.tool,
              verdict.passed() ? Answer::right : Answer::not_tried, verdict.detail};
  if (verdict.cause != Cause::sanitizer) return trial;

  const bool is_a_symptom =
      sanitized_verdict(sanitizer, lane.without_ptxas_level().with_flags({"-G"}), suspect, laboratory).passed();
  trial.answer = is_a_symptom ? Answer::unclear : Answer::wrong;
  if (is_a_symptom) trial.detail.insert(0, "only in optimised code, not with -G\n");
  return trial;
}

}  // namespace warpcheck
