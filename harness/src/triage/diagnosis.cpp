#include "triage/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <set>

#include "model/cuda_error.hpp"
#include "model/device_info.hpp"
#include "support/text.hpp"
#include "support/version.hpp"

namespace warpcheck {
namespace {

Diagnosis blaming(Culprit culprit, std::string summary, std::string workaround = {}) {
  return {.culprit = culprit, .summary = std::move(summary), .workaround = std::move(workaround)};
}

// Applies rules, strongest first, until a rule names a culprit. The order ensures that no compiler is blamed for a case
// with undefined behaviour, or because of one lucky run of an unsteady case.
class Reasoning {
 public:
  Reasoning(const Result& failure, const std::vector<Trial>& trials)
      : failure_(failure),
        trials_(trials),
        toolkits_(release_span(Experiment::toolkit, failure.toolkit_version, trials)),
        drivers_(release_span(Experiment::driver, failure.driver, trials)) {}

  Diagnosis conclude() const {
    for (const auto rule :
         {&Reasoning::by_targets, &Reasoning::by_sanitizers, &Reasoning::by_cards, &Reasoning::by_steadiness,
          &Reasoning::by_kind_of_failure, &Reasoning::by_settings, &Reasoning::by_compilers}) {
      if (auto diagnosis = (this->*rule)()) return completed(std::move(*diagnosis));
    }
    return completed(by_elimination());
  }

 private:
  const Trial* find(Experiment experiment, Answer answer) const {
    const auto found = std::ranges::find_if(
        trials_, [&](const Trial& trial) { return trial.experiment == experiment && trial.answer == answer; });
    return found == trials_.end() ? nullptr : &*found;
  }
  const Trial* right(Experiment experiment) const { return find(experiment, Answer::right); }
  const Trial* wrong(Experiment experiment) const { return find(experiment, Answer::wrong); }
  bool fails_again() const { return wrong(Experiment::again) || find(Experiment::again, Answer::unsteady); }
  bool is_steady() const {
    return wrong(Experiment::again) && !right(Experiment::again) && !find(Experiment::again, Answer::unsteady);
  }
  bool runs_through_jit() const {
    return std::ranges::count(trials_, Experiment::machine_code, &Trial::experiment) > 0;
  }

  bool outputs_vary() const {
    std::set<std::string> hashes;
    for (const Trial& trial : trials_) {
      if (trial.experiment == Experiment::again && !trial.output_hash.empty()) hashes.insert(trial.output_hash);
    }
    return hashes.size() > 1;
  }

  // Code that is wrong even unoptimised, and right for another of the case's targets, was written for that target.
  std::optional<Diagnosis> by_targets() const {
    const Trial* other = right(Experiment::target);
    if (!other || !wrong(Experiment::device_debug) || right(Experiment::ptxas_level) || right(Experiment::toolkit))
      return std::nullopt;
    return blaming(Culprit::the_case,
                   fmt::format("the case: it {} for {} however it is compiled, and is right for {}",
                               traps() ? "traps" : "fails", failure_.arch, other->setting),
                   fmt::format("take {} out of its `archs`", failure_.arch));
  }

  bool traps() const { return failure_.symptoms.cuda_error == cuda_error::launch_failed; }

  std::optional<Diagnosis> by_sanitizers() const {
    for (const Experiment experiment : {Experiment::gpu_sanitizer, Experiment::cpu_sanitizer}) {
      const Trial* trial = wrong(experiment);
      if (trial == nullptr) continue;
      const std::string_view what = trial->setting == "racecheck"   ? "a race on shared memory"
                                    : trial->setting == "synccheck" ? "a misused barrier"
                                    : trial->setting == "initcheck" ? "a read of memory that nothing wrote"
                                    : trial->setting == "UBSan"     ? "undefined behaviour"
                                    : traps()                       ? "that the kernel traps"
                                    : failure_.symptoms.cuda_error == cuda_error::failed_assert ? "a failed assert"
                                                                                                : "a bad memory access";
      Diagnosis diagnosis = blaming(Culprit::the_case, fmt::format("the case: {} finds {}", trial->setting, what));
      diagnosis.evidence = trial->detail;
      return diagnosis;
    }
    return std::nullopt;
  }

  // An unsteady case may pass on another card by luck, so the card is then only "probably" to blame.
  std::optional<Diagnosis> by_cards() const {
    const bool others_fail = wrong(Experiment::same_model) || find(Experiment::same_model, Answer::unsteady);
    if (!fails_again() || !right(Experiment::same_model) || others_fail) return std::nullopt;
    return blaming(Culprit::card,
                   fmt::format("one card{}: {} on {}, right on every other {} tried", is_steady() ? "" : ", probably",
                               is_steady() ? "wrong" : "unsteady", failure_.device, failure_.device_name),
                   "leave the card out with --exclude-device " + failure_.device);
  }

  std::optional<Diagnosis> by_steadiness() const {
    if (!fails_again() && right(Experiment::again)) {
      if (failure_.status != Status::flaky) return blaming(Culprit::none, "not reproduced: it is right each time now");
      return blaming(Culprit::unsteady, "unsteady: it was flaky, and is right each time now");
    }
    if (!fails_again()) {
      if (wrong(Experiment::cpu_run)) return wrong_on_the_cpu();
      return blaming(Culprit::unknown, "unknown: the failure could not be tried again here");
    }
    if (!is_steady()) return blaming(Culprit::unsteady, "unsteady: the same code is sometimes right, sometimes wrong");
    if (!outputs_vary()) return std::nullopt;
    return blaming(Culprit::the_case,
                   "the case, probably: the same code gives other wrong values on each run, as a race or a read of "
                   "unwritten memory does");
  }

  std::optional<Diagnosis> by_kind_of_failure() const {
    if (failure_.cause == Cause::arguments)
      return blaming(Culprit::the_case, "the case: its launch does not fit the compiled code");
    if (failure_.device == cpu_device)
      return blaming(Culprit::the_case, "the case: it fails on the CPU, where no toolkit or GPU takes part");
    if (failure_.symptoms.lacks_launch_bounds)
      return blaming(Culprit::the_case,
                     "the case: with no launch bounds, the compiler may take more registers than the block can have",
                     "add __launch_bounds__ with the block's size to the kernel");
    if (failure_.symptoms.cuda_error == cuda_error::no_binary_for_gpu)
      return blaming(Culprit::the_case,
                     fmt::format("the case: it is built for {}, which cannot run on compute capability {}",
                                 failure_.arch, failure_.cc),
                     "build for " + native_arch_for(failure_.cc));
    if (right(Experiment::eager_loading))
      return blaming(
          Culprit::the_case,
          "the case: it hangs only with lazy loading, as when one kernel waits for another that has yet to be loaded",
          "add CUDA_MODULE_LOADING: EAGER to the program's `env`");
    if (!is_incompatibility(failure_)) return std::nullopt;
    return blaming(Culprit::driver,
                   fmt::format("the driver: {} cannot load {} from toolkit {} on {}", failure_.driver, failure_.arch,
                               failure_.toolkit_version, failure_.device_name),
                   right(Experiment::machine_code) ? "build for " + right(Experiment::machine_code)->setting : "");
  }

  // This rule precedes by_compilers, because -G and -O0 may also stop FMA fusing and so seem to implicate the compiler.
  std::optional<Diagnosis> by_settings() const {
    if (right(Experiment::no_fast_math))
      return blaming(Culprit::the_case,
                     "the case: right without -ftz and fast math, which flush subnormals and round less well",
                     "drop those flags, or allow for them in the reference");
    if (!right(Experiment::no_fusing)) return std::nullopt;
    return blaming(Culprit::the_case,
                   "the case: right with --fmad=false, so it only does not allow for nvcc's fusing of a * b + c",
                   "state a tolerance, write fma() in the reference, or add --fmad=false to `flags`");
  }

  std::string levels_text() const {
    std::vector<std::string> good;
    std::vector<std::string> bad;
    for (const Trial& trial : trials_) {
      if (trial.experiment != Experiment::ptxas_level) continue;
      if (trial.answer == Answer::right) good.push_back(trial.setting);
      if (trial.answer == Answer::wrong) bad.push_back(trial.setting);
    }
    if (bad.empty()) return "right at " + join(good, ", ");
    return fmt::format("right at {}, wrong {}", join(good, ", "),
                       good.back() < bad[0] && bad.size() > 1 ? "from " + bad[0] : "at " + join(bad, ", "));
  }

  std::string best_level() const {
    std::string level;
    for (const Trial& trial : trials_) {
      if (trial.experiment == Experiment::ptxas_level && trial.answer == Answer::right) level = trial.setting;
    }
    return level.empty() ? "" : "add -Xptxas " + level + " to nvcc's flags";
  }

  // Finds the compiler stage at fault. If any assembler makes correct code from this PTX, the front end is not to
  // blame.
  std::optional<Diagnosis> by_compilers() const {
    const bool optimiser = right(Experiment::ptxas_level) != nullptr;
    const Trial* driver = right(Experiment::driver);
    if (const Trial* direct = right(Experiment::machine_code); runs_through_jit() && (direct || optimiser || driver)) {
      return blaming(Culprit::jit,
                     fmt::format("the JIT of driver {}: {}", failure_.driver,
                                 optimiser ? levels_text()
                                 : direct  ? "the same PTX is right through the toolkit's ptxas"
                                           : "the same PTX is right under another driver"),
                     direct ? "build for " + direct->setting : best_level());
    }
    if (driver) return blaming(Culprit::driver, "the driver: the same machine code is right under another");
    const std::string mishap = failure_.symptoms.compiler_hung ? "does not end" : "crashes";
    if (optimiser)
      return blaming(Culprit::ptxas_optimiser,
                     "ptxas optimiser: " +
                         (failure_.symptoms.compiler_hung ? "it does not end, but is " : std::string()) + levels_text(),
                     best_level());
    if (const Trial* jit = right(Experiment::jit))
      return blaming(Culprit::ptxas, "ptxas: the same PTX is right through the driver's JIT",
                     "build for " + jit->setting);
    if (const Trial* crossed = right(Experiment::good_ptxas))
      return blaming(Culprit::ptxas, "ptxas: the same PTX is right through the ptxas of " + crossed->setting);
    if (right(Experiment::ptx_only) && failure_.symptoms.compiler_crashed)
      return blaming(Culprit::ptxas, "ptxas: it " + mishap + ", after the front end has written the PTX");
    if (const Trial* crossed = wrong(Experiment::good_ptx))
      return blaming(Culprit::ptxas, "ptxas: it is wrong with the sound PTX of " + crossed->setting + " too");
    if (const Trial* crossed = right(Experiment::good_ptx))
      return blaming(Culprit::front_end, "front end: this ptxas is right with the PTX of " + crossed->setting);
    if (wrong(Experiment::ptx_only) && failure_.symptoms.compiler_crashed)
      return blaming(Culprit::front_end, "front end: it " + mishap + ", before there is any PTX");
    if (right(Experiment::toolkit))
      return blaming(Culprit::toolkit, "the toolkit: no experiment told its stages apart");
    if (right(Experiment::device_debug) && wrong(Experiment::ptxas_level))
      return blaming(Culprit::front_end, "front end, probably: wrong at each ptxas level, and right with -G");
    return std::nullopt;
  }

  Diagnosis wrong_on_the_cpu() const {
    Diagnosis diagnosis =
        blaming(Culprit::the_case, "the case: its source does not give what it expects on the CPU either");
    diagnosis.evidence = wrong(Experiment::cpu_run)->detail;
    return diagnosis;
  }

  Diagnosis by_elimination() const {
    if (failure_.cause == Cause::build && !failure_.symptoms.compiler_crashed)
      return blaming(Culprit::the_case, "the case: the compiler refuses its source or flags");
    if (failure_.cause == Cause::resources)
      return blaming(Culprit::the_case, "the case: no build tried fits its launch or its limits");
    if (const Trial* other = right(Experiment::other_model))
      return blaming(Culprit::gpu_model, fmt::format("this kind of GPU: wrong on {} however it is compiled, right {}",
                                                     failure_.device_name, other->title));
    if (wrong(Experiment::cpu_run)) return wrong_on_the_cpu();
    if (!wrong(Experiment::ptxas_level) || !wrong(Experiment::device_debug))
      return blaming(Culprit::unknown, "unknown: no experiment made it right");
    return blaming(Culprit::the_case, right(Experiment::cpu_run)
                                          ? "the case, probably: wrong however it is compiled, and right on the CPU, "
                                            "whose threads take turns; look for a race, or too tight a tolerance"
                                          : "the case, probably: wrong however it is compiled");
  }

  static std::string span_text(std::string_view noun, const ReleaseSpan& span) {
    std::string text;
    if (!span.last_good.empty()) text += fmt::format("; {}{} good, {} bad", noun, span.last_good, span.first_bad);
    if (!span.next_good.empty()) text += fmt::format("; {}{} bad, {} good", noun, span.last_bad, span.next_good);
    return text;
  }

  bool ruled_out_by(std::string_view sanitizer) const {
    return std::ranges::any_of(
        trials_, [&](const Trial& trial) { return trial.setting == sanitizer && trial.answer == Answer::right; });
  }

  Diagnosis completed(Diagnosis diagnosis) const {
    diagnosis.toolkits = toolkits_;
    diagnosis.drivers = drivers_;
    constexpr std::array software{Culprit::driver, Culprit::jit,       Culprit::ptxas_optimiser,
                                  Culprit::ptxas,  Culprit::front_end, Culprit::toolkit};
    if (std::ranges::count(software, diagnosis.culprit) == 0) return diagnosis;

    diagnosis.summary += span_text("driver ", drivers_) + span_text("", toolkits_);
    std::vector<std::string> ways;
    if (!diagnosis.workaround.empty()) ways.push_back(diagnosis.workaround);
    if (right(Experiment::front_end_level)) ways.emplace_back("add -Xcicc -O1 to nvcc's flags");
    for (const auto& [noun, span] : {std::pair("driver", drivers_), std::pair("toolkit", toolkits_)}) {
      const std::string& good = span.next_good.empty() ? span.last_good : span.next_good;
      if (!good.empty()) ways.push_back(fmt::format("use {} {}", noun, good));
    }
    if (ways.empty() && right(Experiment::device_debug)) ways.emplace_back("add -G to nvcc's flags");
    diagnosis.workaround = join(ways, ", or ");

    if (is_static(failure_.cause) || is_incompatibility(failure_)) return diagnosis;
    std::vector<std::string> open;
    if (!ruled_out_by("racecheck")) open.emplace_back("a race");
    if (!ruled_out_by("UBSan")) open.emplace_back("undefined behaviour");
    if (!open.empty()) diagnosis.caveat = fmt::format("no sanitizer has ruled out {} in the case", join(open, " or "));
    return diagnosis;
  }

  const Result& failure_;
  const std::vector<Trial>& trials_;
  ReleaseSpan toolkits_;
  ReleaseSpan drivers_;
};

}  // namespace

std::string_view name_of(Culprit culprit) {
  constexpr auto names =
      std::to_array<std::string_view>({"none", "case", "card", "gpu_model", "driver", "jit", "ptxas_optimiser", "ptxas",
                                       "front_end", "toolkit", "unsteady", "unknown"});
  return names.at(static_cast<std::size_t>(culprit));
}

ReleaseSpan release_span(Experiment experiment, const std::string& own, const std::vector<Trial>& trials) {
  std::vector<const Trial*> others;
  for (const Trial& trial : trials) {
    const bool is_clear = trial.answer == Answer::right || trial.answer == Answer::wrong;
    if (trial.experiment == experiment && is_clear) others.push_back(&trial);
  }
  std::ranges::stable_sort(others, VersionLess(), &Trial::setting);
  const auto newer = std::ranges::upper_bound(others, own, VersionLess(), &Trial::setting);

  ReleaseSpan span{.first_bad = own, .last_bad = own};
  for (auto at = newer; at != others.begin() && span.last_good.empty();) {
    --at;
    ((*at)->answer == Answer::right ? span.last_good : span.first_bad) = (*at)->setting;
  }
  for (auto at = newer; at != others.end() && span.next_good.empty(); ++at)
    ((*at)->answer == Answer::right ? span.next_good : span.last_bad) = (*at)->setting;
  return span;
}

Diagnosis diagnose(const Result& failure, const std::vector<Trial>& trials) {
  return Reasoning(failure, trials).conclude();
}

}  // namespace warpcheck
