#include "triage/diagnosis.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <optional>
#include <set>

#include "model/cuda_error.hpp"
#include "model/device_info.hpp"
#include "suites/judge.hpp"
#include "support/enum_names.hpp"
#include "support/text.hpp"
#include "triage/advice.hpp"
#include "triage/cccl.hpp"
#include "triage/mixtures.hpp"

namespace warpcheck {
namespace {

Diagnosis blaming(Culprit culprit, std::string summary, std::string workaround = {}) {
  return {.culprit = culprit, .summary = std::move(summary), .workaround = std::move(workaround)};
}

Diagnosis undecided(const std::string& summary, std::vector<std::string> next_steps = {}) {
  return {.summary = "unknown: " + summary, .next_steps = std::move(next_steps)};
}

// Applies rules, strongest first, until a rule gives a verdict. The order ensures that no compiler is blamed for a case
// with undefined behaviour, for code that has been right, or because of one lucky run of an unsteady case. Nothing is
// blamed for being all that is left: a lone card, a driver or a library in every toolkit may be wrong as well.
class Reasoning {
 public:
  Reasoning(const Result& failure, const std::vector<Trial>& trials) : failure_(failure), trials_(trials) {}

  Diagnosis conclude() const {
    for (const auto rule :
         {&Reasoning::by_earlier_tests, &Reasoning::by_sanitizers, &Reasoning::by_cards, &Reasoning::by_steadiness,
          &Reasoning::by_kind_of_failure, &Reasoning::by_drivers, &Reasoning::by_history,
          &Reasoning::by_runtime_compilers, &Reasoning::by_targets, &Reasoning::by_settings, &Reasoning::by_assemblers,
          &Reasoning::by_headers, &Reasoning::by_compilers}) {
      if (auto diagnosis = (this->*rule)()) return std::move(*diagnosis);
    }
    return by_what_is_left();
  }

 private:
  const Trial* find(Experiment experiment, Answer answer) const { return find_trial(experiment, answer, trials_); }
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

  std::optional<Diagnosis> by_earlier_tests() const {
    const Trial* after = wrong(Experiment::after_needed);
    const auto is_in_doubt = [](const Trial& trial) {
      return trial.experiment == Experiment::after_needed && trial.answer != Answer::wrong;
    };
    if (!after || fails_again() || std::ranges::any_of(trials_, is_in_doubt)) return std::nullopt;
    const bool is_one = after->names.size() == 1;
    const std::string tests = words_for(after->names, "test") + (is_one ? "" : " together");
    const std::string who = is_one ? "an earlier test" : "earlier tests";
    Diagnosis diagnosis =
        blaming(Culprit::earlier_test,
                tells_of_a_full_gpu(failure_.detail)
                    ? fmt::format("a leak in {}: it runs out of GPU memory after {}, and is right alone", who, tests)
                    : fmt::format("{}: it fails each time after {}, and is right alone", who, tests));
    diagnosis.earlier_tests = after->names;
    return diagnosis;
  }

  // Code that was written for sm_90a traps or fails for sm_90. That another target is right shows nothing otherwise,
  // since libraries and compilers take other paths for it.
  std::optional<Diagnosis> by_targets() const {
    const auto other = std::ranges::find_if(trials_, [&](const Trial& trial) {
      return trial.experiment == Experiment::target && trial.answer == Answer::right &&
             (traps() || trial.setting == failure_.arch + "a" || trial.setting == failure_.arch + "f");
    });
    if (other == trials_.end() || !wrong(Experiment::device_debug) || right(Experiment::ptxas_level) ||
        right(Experiment::toolkit))
      return std::nullopt;
    return blaming(Culprit::the_case,
                   fmt::format("the case: it {} for {} however it is compiled, and is right for {}",
                               traps() ? "traps" : "fails", failure_.arch, other->setting),
                   fmt::format("take {} out of its `archs`", failure_.arch));
  }

  bool traps() const { return failure_.symptoms.cuda_error == cuda_error::launch_failed; }

  // memcheck only repeats a trap or a failed assert, and a bad card, driver or header gives bad addresses too.
  bool is_mere_symptom(const Trial& finding) const {
    if (points_into_cccl(finding.detail) && are_headers_wrong()) return true;
    return finding.setting == "memcheck" &&
           (traps() || failure_.symptoms.cuda_error == cuda_error::failed_assert || are_headers_wrong() ||
            right(Experiment::same_code) || right(Experiment::same_model) || right(Experiment::driver));
  }

  std::optional<Diagnosis> by_sanitizers() const {
    for (const Trial& trial : trials_) {
      const bool is_a_sanitizer =
          trial.experiment == Experiment::gpu_sanitizer || trial.experiment == Experiment::cpu_sanitizer;
      if (!is_a_sanitizer || trial.answer != Answer::wrong || is_mere_symptom(trial)) continue;
      const std::string_view what = trial.setting == "racecheck"   ? "a race on shared memory"
                                    : trial.setting == "synccheck" ? "a misused barrier"
                                    : trial.setting == "initcheck" ? "a read of memory that nothing wrote"
                                    : trial.setting == "UBSan"     ? "undefined behaviour"
                                                                   : "a bad memory access";
      const std::string finding = fmt::format("{} finds {}", trial.setting, what);
      Diagnosis diagnosis = points_into_cccl(trial.detail)
                                ? undecided(finding + " inside CCCL, which is either wrong or misused",
                                            {"check the sizes, pointers and temporary storage that the case gives it"})
                                : blaming(Culprit::the_case, "the case: " + finding);
      diagnosis.evidence = trial.detail;
      return diagnosis;
    }
    return std::nullopt;
  }

  bool fails_on_another_card() const {
    return wrong(Experiment::same_model) || find(Experiment::same_model, Answer::unsteady);
  }

  // A case that is seldom wrong passes on another card by luck, however often it is repeated there.
  std::optional<Diagnosis> by_cards() const {
    const auto failures = std::ranges::count_if(trials_, [](const Trial& trial) {
      return trial.experiment == Experiment::again &&
             (trial.answer == Answer::wrong || trial.answer == Answer::unsteady);
    });
    if (!right(Experiment::same_model) || (!is_steady() && (failures < 3 || fails_on_another_card())))
      return std::nullopt;
    if (fails_on_another_card())
      return undecided("the same code is wrong on some cards of this model, and right on others",
                       {blame_step(failure_)});
    return blaming(Culprit::card,
                   fmt::format("one card: {} on {}, right on every other {} tried", is_steady() ? "wrong" : "unsteady",
                               failure_.device, failure_.device_name),
                   "leave the card out with --exclude-device " + failure_.device);
  }

  Diagnosis unsteady(const std::string& summary) const {
    Diagnosis diagnosis = blaming(Culprit::unsteady, "unsteady: " + summary);
    if (wrong(Experiment::after_tests) && fails_again()) {
      diagnosis.next_steps.emplace_back(
          "look for a file that outlives a run, since it failed alone only after other tests had run");
    } else if (!failure_.test.empty() && !fails_again()) {
      diagnosis.next_steps.emplace_back("if its tests run side by side, see whether --parallel 1 ends the failures");
    }
    diagnosis.next_steps.push_back(blame_step(failure_));
    return diagnosis;
  }

  std::optional<Diagnosis> by_steadiness() const {
    if (!fails_again() && right(Experiment::again)) {
      if (wrong(Experiment::after_tests)) return unsteady("it is right alone, and only sometimes after other tests");
      if (failure_.status != Status::flaky) return blaming(Culprit::none, "not reproduced: it is right each time now");
      return unsteady("it was flaky, and is right each time now");
    }
    if (!fails_again()) {
      if (wrong(Experiment::cpu_run)) return wrong_on_the_cpu();
      return undecided("the failure could not be tried again here");
    }
    if (!is_steady()) return unsteady("the same code is sometimes right, sometimes wrong");
    if (!outputs_vary() || right(Experiment::driver) || are_headers_wrong()) return std::nullopt;
    return undecided(
        "the same code gives other wrong values on each run, as a race, a read of unwritten memory or a "
        "bad card does");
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
    const bool lacks_code = failure_.symptoms.cuda_error == cuda_error::no_binary_for_gpu;
    if (lacks_code && (failure_.arch.empty() || wrong(Experiment::machine_code)))
      return undecided("something that it loads has no code for compute capability " + failure_.cc,
                       {"check which architectures its libraries were built for"});
    if (lacks_code)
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

  // A pass under this very driver clears the driver.
  std::optional<Diagnosis> by_drivers() const {
    const Trial* before = right(Experiment::same_code);
    if (before && before->setting == failure_.driver) return std::nullopt;
    const bool optimiser = right(Experiment::ptxas_level) != nullptr;
    // Since a pass under an earlier driver one card may have gone bad, but hardly two. Without a `code_hash`, a library
    // may have changed too.
    const bool driver =
        right(Experiment::driver) || (before && wrong(Experiment::same_model) && !failure_.code_hash.empty());
    const Trial* direct = right(Experiment::machine_code);
    // The JIT is free to fuse what ptxas does not.
    const bool is_rounding = right(Experiment::no_fusing) || right(Experiment::no_fast_math);
    if (runs_through_jit() && (direct || optimiser || driver) && !is_rounding) {
      return blaming(Culprit::jit,
                     fmt::format("the JIT of driver {}: {}", failure_.driver,
                                 optimiser ? levels_text()
                                 : direct  ? "the same PTX is right through the toolkit's ptxas"
                                           : "the same PTX is right under another driver"),
                     direct ? "build for " + direct->setting : best_level());
    }
    if (!driver || runs_through_jit()) return std::nullopt;
    return blaming(Culprit::driver, "the driver: the same machine code is right under another");
  }

  // Once the same code has passed on this card, another build that is right may only avoid what has broken since.
  std::optional<Diagnosis> by_history() const {
    const Trial* before = right(Experiment::same_code);
    const Trial* mixture = smallest_wrong_mixture(trials_);
    // An upgraded package brings another compiler, of which the history's code knows nothing.
    if (!before || (mixture && mixture->setting == mixing_kernels)) return std::nullopt;
    if (before->setting != failure_.driver)
      return undecided(
          fmt::format(
              "the same code passed on this card in run {}, under driver {}, so the driver or the card may be at fault",
              before->run, before->setting),
          {"run it under driver " + before->setting, blame_step(failure_)});
    return undecided(
        fmt::format("the same code passed on this card and driver in run {}, so {} has changed since", before->run,
                    fails_on_another_card() || !failure_.test.empty() ? "something around it" : "the card or its host"),
        {blame_step(failure_)});
  }

  std::optional<Diagnosis> by_runtime_compilers() const {
    if (right(Experiment::runtime_fusing))
      return blaming(Culprit::the_case,
                     "the case: right without fusing, so it only does not allow for a * b + c being rounded once",
                     "widen the test's tolerance");
    if (right(Experiment::runtime_level))
      return blaming(Culprit::ptxas_optimiser, "ptxas optimiser: right at -O0",
                     "turn it off (DISABLE_PTXAS_OPT=1 for Triton, the option -Xptxas=-O0 for NVRTC)");
    if (const Trial* other = right(Experiment::runtime_toolkit))
      return blaming(Culprit::toolkit, "a compiler that runs with the test: right with that of " + other->setting);
    return std::nullopt;
  }

  // This rule precedes those on compilers, because -G and -O0 may also stop FMA fusing and so seem to implicate the
  // compiler.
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

  std::string mishap() const { return failure_.symptoms.compiler_hung ? "does not end" : "crashes"; }

  // If any assembler makes correct code from this PTX, neither the front end nor a header is to blame.
  std::optional<Diagnosis> by_assemblers() const {
    if (right(Experiment::ptxas_level))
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
      return blaming(Culprit::ptxas, "ptxas: it " + mishap() + ", after the front end has written the PTX");
    if (const Trial* crossed = wrong(Experiment::good_ptx))
      return blaming(Culprit::ptxas, "ptxas: it is wrong with the sound PTX of " + crossed->setting + " too");
    return std::nullopt;
  }

  // If each exchange is right, the headers may only lead this compiler into a bug of its own.
  bool are_headers_wrong() const {
    return (right(Experiment::good_headers) || wrong(Experiment::bad_headers)) && !wrong(Experiment::good_headers) &&
           !right(Experiment::bad_headers);
  }

  std::optional<Diagnosis> by_headers() const {
    if (!are_headers_wrong()) return std::nullopt;
    const Trial* good = right(Experiment::good_headers);
    const Trial& trial = good ? *good : *wrong(Experiment::bad_headers);
    return blaming(Culprit::library,
                   fmt::format("the toolkit's library {}: {}",
                               trial.names.empty()       ? "headers, CCCL"
                               : trial.names.size() == 1 ? "header " + trial.names[0]
                                                         : "headers " + join(trial.names, ", "),
                               good ? "the same compiler is right with the CCCL of " + trial.setting
                                    : "the compiler of " + trial.setting + " is wrong with this CCCL too"),
                   good ? "add -I with the CCCL of " + trial.setting + " to nvcc's flags" : "");
  }

  std::optional<Diagnosis> by_compilers() const {
    if (const Trial* crossed = right(Experiment::good_ptx))
      return blaming(Culprit::front_end,
                     "front end or its math library: this ptxas is right with the PTX of " + crossed->setting);
    if (wrong(Experiment::ptx_only) && failure_.symptoms.compiler_crashed)
      return blaming(Culprit::front_end, "front end: it " + mishap() + ", before there is any PTX");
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

  Diagnosis by_refusal() const {
    static const RE2 of_ptxas(R"((?m)^ptxas .*(error|fatal))", RE2::Latin1);
    Diagnosis diagnosis = points_into_cccl(failure_.detail)
                              ? undecided("the compiler refuses a header of CCCL, which is either wrong or misused")
                          : RE2::PartialMatch(failure_.detail, of_ptxas)
                              ? undecided("ptxas refuses the PTX, which a header or the front end may have written")
                              : blaming(Culprit::the_case, "the case: the compiler refuses its source or flags");
    diagnosis.evidence = first_line(failure_.detail);
    return diagnosis;
  }

  Diagnosis by_what_is_left() const {
    if (failure_.cause == Cause::build && !failure_.symptoms.compiler_crashed) return by_refusal();
    if (right(Experiment::no_limits)) return undecided("no build tried keeps to its `limits`");
    if (failure_.cause == Cause::resources)
      return blaming(Culprit::the_case, "the case: its launch asks for more than its kernel or the GPU allows");
    if (const Trial* other = right(Experiment::other_model)) {
      const std::string summary = fmt::format("wrong on {}, right {}", failure_.device_name, other->title);
      return wrong(Experiment::same_model) ? blaming(Culprit::gpu_model, "this kind of GPU: " + summary)
                                           : undecided("this card or its model: " + summary);
    }
    if (wrong(Experiment::cpu_run)) return wrong_on_the_cpu();
    if (const Trial* before = right(Experiment::other_revision))
      return undecided("it passed with this toolkit and driver in run " + before->run +
                       ", and the project may have changed since");
    if (!right(Experiment::cpu_run)) return undecided("no experiment made it right");
    return undecided(
        "right on the CPU, and no experiment made it right on the GPU, as with a bug in the math library, a bad card, "
        "a race on global memory or too tight a tolerance",
        {"look for threads that write where others read, and for a math function that exceeds its documented error"});
  }

  const Result& failure_;
  const std::vector<Trial>& trials_;
};

}  // namespace

std::string_view name_of(Culprit culprit) {
  using enum Culprit;
  constexpr auto names = enum_names<Culprit>({{none, "none"},
                                              {the_case, "case"},
                                              {earlier_test, "earlier_test"},
                                              {card, "card"},
                                              {gpu_model, "gpu_model"},
                                              {driver, "driver"},
                                              {jit, "jit"},
                                              {ptxas_optimiser, "ptxas_optimiser"},
                                              {ptxas, "ptxas"},
                                              {front_end, "front_end"},
                                              {library, "library"},
                                              {toolkit, "toolkit"},
                                              {unsteady, "unsteady"},
                                              {unknown, "unknown"}});
  return names.of(culprit);
}

Diagnosis diagnose(const Result& failure, const std::vector<Trial>& trials) {
  return with_advice(Reasoning(failure, trials).conclude(), failure, trials);
}

}  // namespace warpcheck
