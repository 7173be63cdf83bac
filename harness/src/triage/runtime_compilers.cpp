#include "triage/runtime_compilers.hpp"

#include "model/compatibility.hpp"

namespace warpcheck {

RuntimeFindings try_runtime_compilers(const Variant& lane, const Result& failure, Laboratory& laboratory,
                                      const std::function<bool(const Trial&, bool has_good)>& may_skip,
                                      const AddTrial& add) {
  RuntimeFindings findings;
  const auto try_with = [&](Trial trial, const JitExperiment& change) {
    if (findings.compiles && may_skip(trial, findings.good != nullptr)) return;
    auto notes = std::make_unique<TempFolder>();
    Variant variant = lane;
    variant.jit() = change;
    variant.jit().kernels.notes = notes->path();
    trial = answered(std::move(trial), result_like(failure, laboratory.run(variant)), failure);
    const bool has_compiled = fs::exists(*notes / "names");
    findings.compiles |= has_compiled;
    if (!findings.compiles) return;
    if (!has_compiled && trial.answer != Answer::not_tried) trial.answer = Answer::unclear;
    if (trial.answer == Answer::right && change.fuses && !findings.good) findings.good = std::move(notes);
    add(std::move(trial));
  };

  const Toolkit* own = Variant(lane).jit().toolkit;
  try_with({Experiment::runtime_level, "compiling as it runs with ptxas -O0", "-O0"},
           {.toolkit = own, .optimises = false});
  if (!findings.compiles) return findings;
  try_with({Experiment::runtime_fusing, "compiling as it runs without fusing"}, {.toolkit = own, .fuses = false});
  // Only in a lane of `jit` without a build does the result's toolkit stand for these compilers and nothing else.
  const Experiment experiment =
      own != nullptr && lane.toolkit == nullptr ? Experiment::toolkit : Experiment::runtime_toolkit;
  for (const Toolkit& toolkit : laboratory.all_toolkits().toolkits) {
    if (own != nullptr && own->version == toolkit.version) continue;
    Trial trial = toolkit_trial(toolkit.version, experiment);
    trial.detail = driver_shortfall(toolkit.version, Arch::Form::machine_code, "", *lane.device);
    trial.detail.empty() ? try_with(std::move(trial), {.toolkit = &toolkit}) : add(std::move(trial));
  }
  if (findings.good && !names_noted_in(findings.good->path()).empty())
    findings.kernels = try_mixtures(mixing_kernels, findings.good->path(), lane, failure, laboratory, add);
  return findings;
}

}  // namespace warpcheck
