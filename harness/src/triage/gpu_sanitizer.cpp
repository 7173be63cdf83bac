#include "triage/gpu_sanitizer.hpp"

#include "run/sanitizer_job.hpp"

namespace warpcheck {
namespace {

Verdict sanitizers_verdict_in(const std::vector<Result>& results) {
  for (const Result& result : results) {
    if (result.cause == Cause::sanitizer || result.cause == Cause::build || result.status == Status::error ||
        result.status == Status::skip)
      return {result.status, result.cause, result.detail};
  }
  return Verdict::pass();
}

Verdict sanitized_verdict(const Variant& variant, Laboratory& laboratory) {
  if (variant.instance.program) return sanitizers_verdict_in(laboratory.run(variant));
  Verdict verdict;
  const auto obstacle = laboratory.with_job(variant, [&](const Job& job) {
    verdict = sanitize_kernels(job, laboratory.lease(*variant.device), *variant.sanitizer);
  });
  return obstacle ? Verdict::unknown(obstacle->cause, obstacle->detail) : verdict;
}

Trial trial_of(const Verdict& verdict, const Variant& watched, Laboratory& laboratory) {
  const std::string& tool = watched.sanitizer->tool;
  Trial trial{Experiment::gpu_sanitizer, "under compute-sanitizer's " + tool, tool,
              verdict.passed() ? Answer::right : Answer::not_tried, verdict.detail};
  if (verdict.cause != Cause::sanitizer) return trial;

  Variant plain = watched.without_ptxas_level().with_flags({"-G"});
  if (plain.instance.is_external()) plain.jit().optimises = false;
  const Verdict unoptimised = sanitized_verdict(plain, laboratory);
  trial.answer = unoptimised.passed() ? Answer::unclear : Answer::wrong;
  if (unoptimised.passed()) trial.detail.insert(0, "only in optimised code, not with -G\n");
  if (unoptimised.cause == Cause::sanitizer && plain.instance.is_external()) trial.detail = unoptimised.detail;
  return trial;
}

}  // namespace

void try_gpu_sanitizers(Sanitizer sanitizer, Variant lane, const Result& failure, Laboratory& laboratory,
                        const AddTrial& add) {
  lane.instance.limits = {};
  std::vector<Variant> variants;
  for (const std::string& tool : sanitizer_tools) {
    sanitizer.tool = tool;
    variants.emplace_back(lane).sanitizer = sanitizer;
  }
  // A project is built again only for a finding, and -G then gives it lines.
  if (lane.instance.is_external()) {
    const auto results = laboratory.run_each(variants, failure);
    for (std::size_t n = 0; n < variants.size(); ++n)
      add(trial_of(sanitizers_verdict_in(results[n]), variants[n], laboratory));
    return;
  }
  for (const Variant& variant : variants) {
    Variant with_lines = variant;
    add_line_info(with_lines.instance);
    add(trial_of(sanitized_verdict(with_lines, laboratory), variant, laboratory));
  }
}

}  // namespace warpcheck
