#include "triage/runtime_compilers.hpp"

#include "model/compatibility.hpp"

namespace warpcheck {

RuntimeFindings try_runtime_compilers(const Variant& lane, const Result& failure, Laboratory& laboratory,
                                      const std::function<bool(const Trial&, bool has_good)>& may_skip,
                                      const AddTrial& add) {
  RuntimeFindings findings;
  const auto try_each = [&](std::vector<std::pair<Trial, JitExperiment>> plans) {
    std::erase_if(
        plans, [&](const auto& plan) { return findings.compiles && may_skip(plan.first, findings.good != nullptr); });
    std::vector<std::unique_ptr<TempFolder>> notes;
    std::vector<Variant> variants(plans.size(), lane);
    for (std::size_t n = 0; n < plans.size(); ++n) {
      variants[n].jit() = plans[n].second;
      variants[n].jit().kernels.notes = notes.emplace_back(std::make_unique<TempFolder>())->path();
    }
    const auto results = laboratory.run_each(variants, failure);
    for (std::size_t n = 0; n < plans.size(); ++n) {
      Trial trial = answered(plans[n].first, result_like(failure, results[n]), failure);
      const bool has_compiled = fs::exists(*notes[n] / "names");
      findings.compiles |= has_compiled;
      if (!findings.compiles) return;
      if (!has_compiled && trial.answer != Answer::not_tried) trial.answer = Answer::unclear;
      if (trial.answer == Answer::right && plans[n].second.fuses && !findings.good) findings.good = std::move(notes[n]);
      add(std::move(trial));
    }
  };

  const Toolkit* own = Variant(lane).jit().toolkit;
  try_each({{{Experiment::runtime_level, "compiling as it runs with ptxas -O0", "-O0"},
             {.toolkit = own, .optimises = false}}});
  if (!findings.compiles) return findings;
  std::vector<std::pair<Trial, JitExperiment>> plans{
      {{Experiment::runtime_fusing, "compiling as it runs without fusing"}, {.toolkit = own, .fuses = false}}};
  // Only in a lane of `jit` without a build does the result's toolkit stand for these compilers and nothing else.
  const Experiment experiment =
      own != nullptr && lane.toolkit == nullptr ? Experiment::toolkit : Experiment::runtime_toolkit;
  for (const Toolkit& toolkit : laboratory.all_toolkits().toolkits) {
    if (own != nullptr && own->version == toolkit.version) continue;
    Trial trial = toolkit_trial(toolkit.version, experiment);
    trial.detail = driver_shortfall(toolkit.version, Arch::Form::machine_code, "", *lane.device);
    trial.detail.empty() ? plans.push_back({std::move(trial), {.toolkit = &toolkit}}) : add(std::move(trial));
  }
  try_each(std::move(plans));
  if (findings.good && !names_noted_in(findings.good->path()).empty())
    findings.kernels = try_mixtures(mixing_kernels, findings.good->path(), lane, failure, laboratory, add);
  return findings;
}

}  // namespace warpcheck
