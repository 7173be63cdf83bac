#include "triage/gpu_sanitizer.hpp"

#include "run/sanitizer_job.hpp"

namespace warpcheck {
namespace {

Verdict sanitized_verdict(const Sanitizer& sanitizer, const Variant& variant, Laboratory& laboratory) {
  if (variant.instance.program) {
    Variant watched = variant;
    watched.sanitizer = sanitizer;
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

Trial try_gpu_sanitizer(const Sanitizer& sanitizer, Variant lane, Laboratory& laboratory) {
  lane.instance.limits = {};
  Variant with_lines = lane;
  // A project is built again only for a finding, and -G then gives it lines.
  if (!lane.instance.is_external()) add_line_info(with_lines.instance);
  const Verdict verdict = sanitized_verdict(sanitizer, with_lines, laboratory);
  Trial trial{Experiment::gpu_sanitizer, "under compute-sanitizer's " + sanitizer.tool, sanitizer.tool,
              verdict.passed() ? Answer::right : Answer::not_tried, verdict.detail};
  if (verdict.cause != Cause::sanitizer) return trial;

  Variant plain = lane.without_ptxas_level().with_flags({"-G"});
  if (lane.instance.is_external()) plain.jit().optimises = false;
  const Verdict unoptimised = sanitized_verdict(sanitizer, plain, laboratory);
  trial.answer = unoptimised.passed() ? Answer::unclear : Answer::wrong;
  if (unoptimised.passed()) trial.detail.insert(0, "only in optimised code, not with -G\n");
  if (unoptimised.cause == Cause::sanitizer && lane.instance.is_external()) trial.detail = unoptimised.detail;
  return trial;
}

}  // namespace warpcheck
