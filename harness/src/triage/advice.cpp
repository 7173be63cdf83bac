#include "triage/advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "support/text.hpp"
#include "support/version.hpp"
#include "triage/mixtures.hpp"

namespace warpcheck {
namespace {

std::string command(const char* name, const Result& failure) {
  return shell_command({"warpcheck", name, failure.case_name});
}

class Adviser {
 public:
  Adviser(const Result& failure, const std::vector<Trial>& trials) : failure_(failure), trials_(trials) {}

  Diagnosis completed(Diagnosis diagnosis) const {
    diagnosis.toolkits = release_span(Experiment::toolkit, failure_.toolkit_version, trials_);
    diagnosis.drivers = release_span(Experiment::driver, failure_.driver, trials_);
    if (diagnosis.culprit == Culprit::unknown) add_next_steps(diagnosis.next_steps);
    if (const Trial* finding = wrong(Experiment::gpu_sanitizer); finding && diagnosis.evidence.empty())
      diagnosis.evidence = finding->detail;
    constexpr std::array software{Culprit::driver,    Culprit::jit,     Culprit::ptxas_optimiser, Culprit::ptxas,
                                  Culprit::front_end, Culprit::library, Culprit::toolkit};
    if (std::ranges::count(software, diagnosis.culprit) == 0) return diagnosis;

    if (const Trial* mixture = smallest_wrong_mixture(trials_)) {
      (mixture->setting == mixing_kernels ? diagnosis.kernels : diagnosis.files) = mixture->names;
      diagnosis.summary.insert(diagnosis.summary.find(':'), ", in " + words_for(mixture->names, mixture->setting));
    }
    diagnosis.summary += span_text("driver ", diagnosis.drivers) + span_text("", diagnosis.toolkits);
    std::vector<std::string> ways;
    if (!diagnosis.workaround.empty()) ways.push_back(diagnosis.workaround);
    if (right(Experiment::front_end_level)) ways.emplace_back("add -Xcicc -O1 to nvcc's flags");
    if (const Trial* other = right(Experiment::runtime_toolkit))
      ways.push_back("give its packages the ptxas or NVRTC of " + other->setting);
    for (const auto& [noun, span] :
         {std::pair("driver", diagnosis.drivers), std::pair("toolkit", diagnosis.toolkits)}) {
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

 private:
  const Trial* right(Experiment experiment) const { return find_trial(experiment, Answer::right, trials_); }
  const Trial* wrong(Experiment experiment) const { return find_trial(experiment, Answer::wrong, trials_); }

  // Adds the experiments that could decide, and that this machine lacks the means for.
  void add_next_steps(std::vector<std::string>& steps) const {
    const auto is_open = [&](Experiment experiment) { return !right(experiment) && !wrong(experiment); };
    if (const Trial* before = right(Experiment::other_revision))
      steps.push_back(before->setting.empty() ? blame_step(failure_)
                                              : "find the commit: " + command("bisect", failure_));
    if (!is_static(failure_.cause)) {
      if (is_open(Experiment::same_model)) steps.push_back("run it on another " + failure_.device_name);
      if (is_open(Experiment::driver) && !right(Experiment::same_code) && !right(Experiment::other_revision))
        steps.emplace_back("run it under another driver");
    }
    if (failure_.toolkit_version.empty()) {
      steps.emplace_back("remove any files that earlier runs have left in its folder");
    } else if (!right(Experiment::toolkit) && !right(Experiment::same_code) && !right(Experiment::other_revision)) {
      steps.emplace_back("install an older or a newer toolkit, which has another math library and other CCCL headers");
    }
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

  const Result& failure_;
  const std::vector<Trial>& trials_;
};

}  // namespace

std::string blame_step(const Result& failure) { return "see what the history points to: " + command("blame", failure); }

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

Diagnosis with_advice(Diagnosis diagnosis, const Result& failure, const std::vector<Trial>& trials) {
  return Adviser(failure, trials).completed(std::move(diagnosis));
}

}  // namespace warpcheck
