#include "triage/gpu_sanitizer.hpp"

#include "run/program/program_process.hpp"
#include "run/sanitizer_job.hpp"

namespace warpcheck {
namespace {

Verdict sanitized_verdict(const Sanitizer& sanitizer, const Variant& variant, const Suspect& suspect,
                          Laboratory& laboratory) {
  if (variant.instance.is_external()) {
    Variant watched = variant;
    watched.sanitizer = sanitizer;
    for (const Result& result : laboratory.run(watched)) {
      if (result.cause == Cause::sanitizer || result.cause == Cause::build || result.status == Status::error)
        return {result.status, result.cause, result.detail};
    }
    return Verdict::pass();
  }
  Station& station = laboratory.station_of(*variant.device);
  Verdict verdict;
  const auto obstacle = laboratory.with_job(variant, [&](const Job& job) {
    if (!job.instance->program) {
      verdict = sanitize_kernels(job, station, sanitizer);
    } else if (auto lost = station.release_device()) {
      verdict = std::move(*lost);
    } else {
      const Exit failing{.code = 1};
      verdict =
          verdict_of(sanitize_program(job, suspect.test_arguments(), sanitizer, failing), sanitizer, *job.instance);
    }
  });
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
