#include "triage/experiments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "model/compatibility.hpp"
#include "model/test_id.hpp"
#include "support/text.hpp"
#include "triage/advice.hpp"
#include "triage/cccl.hpp"
#include "triage/crossed_products.hpp"
#include "triage/earlier_tests.hpp"
#include "triage/gpu_sanitizer.hpp"
#include "triage/host_sanitizer.hpp"
#include "triage/precedents.hpp"
#include "triage/runtime_compilers.hpp"

namespace warpcheck {
namespace {

// A card that is wrong in three of five processes is not by chance beside one that is right this often.
constexpr int repeats_against_luck = 20;
constexpr int most_hung_builds = 3;

// A trial that has yet to run.
struct PlannedTrial {
  Trial trial;
  Variant variant;
};

class Experimenter {
 public:
  Experimenter(Suspect& suspect, Laboratory& laboratory, Shortcuts shortcuts,
               const std::function<void(const Trial&)>& show)
      : first_seen_(suspect.result),
        failure_(suspect.result),
        lane_(suspect.lane),
        laboratory_(laboratory),
        shortcuts_(shortcuts),
        show_(show) {}

  std::vector<Trial> run() {
    if (!failure_.test.empty()) {
      lane_.tests = {failure_.test};
      lane_.instance.program->parallel = 1;
    }
    if (failure_.cause == Cause::sanitizer && on_a_gpu()) {
      lane_.sanitizer = find_sanitizer(failure_.symptoms.sanitizer_tool, laboratory_.workload().matrix.toolkits);
      add_line_info(lane_.instance);
    }
    const bool lacks_gpu = !lane_.device && !is_static(failure_.cause);
    if (lacks_gpu) {
      add({Experiment::again, "each experiment on a GPU", "", Answer::not_tried, "this machine has none"});
    } else if (!try_again() && (try_after_earlier_tests() || failure_.status != Status::flaky)) {
      return std::move(trials_);
    }
    if (shortcuts_ == Shortcuts::take) consult_history();
    if (lane_.sanitizer && lane_.sanitizer->tool.empty()) lane_.sanitizer.reset();
    // Drop the limits, since the experimental builds may use more registers than the case allows.
    if (failure_.cause != Cause::resources) lane_.instance.limits = {};
    if (on_a_gpu()) {
      try_other_gpus();
      try_other_drivers();
    }
    if (!is_static(failure_.cause) && !is_incompatibility(failure_)) {
      try_the_case();
      if (finds_a_good_runtime_compiler()) return std::move(trials_);
    }
    if (lane_.toolkit == nullptr || lacks_gpu) return std::move(trials_);
    if (const std::string reason = reason_not_to_rebuild(); !reason.empty()) {
      add({Experiment::toolkit, "other builds of the project", "", Answer::not_tried, reason + "; --all tries them"});
    } else {
      failure_.symptoms.compiler_hung ? try_to_end_the_build() : try_other_builds();
      try_other_toolkits();
    }
    return std::move(trials_);
  }

 private:
  bool on_a_gpu() const { return lane_.device && !lane_.device->is_cpu(); }
  bool has(Experiment experiment, Answer answer) const { return find_trial(experiment, answer, trials_) != nullptr; }
  bool is_unsteady() const { return has(Experiment::again, Answer::right) || has(Experiment::again, Answer::unsteady); }

  void add(Trial trial) {
    show_(trial);
    trials_.push_back(std::move(trial));
  }

  Result run_variant(const Variant& variant, ProductSource* products = nullptr) {
    if (hung_builds_ >= most_hung_builds)
      return {.status = Status::skip, .detail = fmt::format("{} builds have run out of time already", hung_builds_)};
    std::vector<Result> results = laboratory_.run(variant, products);
    if (std::ranges::any_of(results, [](const Result& result) { return result.symptoms.compiler_hung; }))
      ++hung_builds_;
    if (!results.empty() && variant.toolkit != lane_.toolkit && variant.toolkit != nullptr &&
        results[0].toolkit_version != variant.toolkit->version)
      return {.status = Status::skip, .detail = "the project chooses its own compiler"};
    return result_like(failure_, results);
  }

  Trial judged(Trial trial, const Result& result) const { return answered(std::move(trial), result, failure_); }

  void try_each(std::vector<PlannedTrial> plans) {
    std::erase_if(plans, [&](const PlannedTrial& plan) { return find_like(plan.trial, precedents_) != nullptr; });
    std::vector<Variant> variants(plans.size());
    std::ranges::transform(plans, variants.begin(), &PlannedTrial::variant);
    // A build that hangs is not cached, so building ahead would wait for it twice.
    if (!failure_.symptoms.compiler_hung) laboratory_.build_ahead(variants);
    for (const auto& [trial, variant] : plans) add(judged(trial, run_variant(variant)));
  }

  // Finds the sanitizer tool for a failure that does not name it. The first tool with a finding stays in `lane_`.
  Result result_under_each_tool() {
    Result result;
    for (const std::string& tool : sanitizer_tools) {
      lane_.sanitizer->tool = tool;
      result = run_variant(lane_);
      if (result.cause == Cause::sanitizer) return result;
    }
    lane_.sanitizer->tool.clear();
    return result;
  }

  // Reruns the lane unchanged. Returns whether it has failed.
  bool try_again() {
    if (failure_.symptoms.compiler_hung) {
      ++hung_builds_;  // the failure was seen a moment ago, since a stored one has no symptoms
      add(judged({Experiment::again, "as it is"}, failure_));
      return true;
    }
    const int count = lane_.device && failure_.cause != Cause::timeout ? fresh_processes : 1;
    bool failed = false;
    int done = 0;
    const auto note = [&](const Result& result) {
      if (is_unexpected_failure(result.status) && !std::exchange(failed, true)) failure_ = result;
      const std::string title = count == 1 ? "again" : fmt::format("in a fresh process, {} of {}", done + 1, count);
      add(judged({Experiment::again, title}, result));
      ++done;
    };
    const auto lacks_tool = [&] { return lane_.sanitizer && lane_.sanitizer->tool.empty(); };
    while (done < count && (!failed || !lane_.instance.is_external() || lacks_tool())) {
      if (lane_.device) laboratory_.lease(*lane_.device).station().stop_worker();
      note(lacks_tool() ? result_under_each_tool() : run_variant(lane_));
    }
    for (const auto& results : laboratory_.run_each(std::vector(count - done, lane_), failure_))
      note(result_like(failure_, results));
    return failed;
  }

  // Returns whether the test, which is right alone, has failed after others each time.
  bool try_after_earlier_tests() {
    if (failure_.test.empty() || lane_.sanitizer || !has(Experiment::again, Answer::right)) return false;
    return try_earlier_tests(lane_, failure_, laboratory_, add_);
  }

  bool finds_a_good_runtime_compiler() {
    // A test that is only sometimes wrong would pass with some compiler by luck.
    if (!lane_.instance.is_external() || !on_a_gpu() || is_unsteady()) return false;
    const auto may_skip = [&](const Trial& trial, bool has_good) {
      const Trial* precedent = find_like(trial, precedents_);
      return precedent != nullptr && (has_good || precedent->answer != Answer::right);
    };
    return try_runtime_compilers(lane_, failure_, laboratory_, may_skip, add_).good != nullptr;
  }

  void consult_history() {
    // One result elsewhere says nothing about a failure that comes and goes.
    if (is_unsteady() || (!first_seen_.case_hash.empty() && first_seen_.case_hash != lane_.instance.hash)) return;
    Result failure = failure_;
    failure.run = first_seen_.run;
    failure.revision = failure.run.empty() ? laboratory_.workload().revision : first_seen_.revision;
    precedents_ = precedents_of(failure, lane_.instance, laboratory_.workload());
    for (const Trial& trial : precedents_) add(trial);
  }

  // Each other build of a project compiles the whole of it, which may take hours.
  std::string reason_not_to_rebuild() const {
    if (!lane_.instance.is_external() || shortcuts_ == Shortcuts::avoid) return {};
    if (is_unsteady()) return "a test that is only sometimes wrong may pass by luck";
    if (has(Experiment::same_code, Answer::right) || has(Experiment::same_model, Answer::right) ||
        has(Experiment::driver, Answer::right))
      return "this build has been right";
    if (has(Experiment::other_revision, Answer::right) && !has(Experiment::toolkit, Answer::right))
      return "it has passed with this toolkit";
    return {};
  }

  void try_other_gpus() {
    std::vector<PlannedTrial> plans;
    for (const DeviceInfo& gpu : laboratory_.devices()) {
      if (gpu.is_cpu() || gpu.id == lane_.device->id || gpu.driver_name != lane_.device->driver_name) continue;
      Variant variant = lane_;
      variant.device = gpu;
      if (is_unsteady()) variant.instance.repeat = std::max(variant.instance.repeat, repeats_against_luck);
      Trial trial = gpu_trial(gpu.id, gpu.name, gpu.name == lane_.device->name);
      if (lane_.toolkit != nullptr && !arch_to_load(archs_of(lane_.target, *lane_.toolkit), gpu.cc)) {
        variant = variant.with_target({Arch::Form::machine_code, gpu.cc});
        trial.title += " as " + variant.target.text();
      }
      plans.push_back({std::move(trial), std::move(variant)});
    }
    if (plans.empty()) add({Experiment::same_model, "on another GPU", "", Answer::not_tried, "there is only one here"});
    try_each(plans);
  }

  void try_other_drivers() {
    std::map<std::string, DeviceInfo, VersionLess> others;
    for (const DeviceInfo& gpu : laboratory_.devices()) {
      if (gpu.id == lane_.device->id && gpu.driver != lane_.device->driver) others.emplace(gpu.driver, gpu);
    }
    if (others.empty()) add({Experiment::driver, "under another driver", "", Answer::not_tried, "no other runs here"});
    for (const auto& [release, gpu] : others) {
      Variant variant = lane_;
      variant.device = gpu;
      // A driver that is too old for the build says nothing about a wrong answer.
      if (!is_incompatibility(failure_)) variant.instance.incompatible = Incompatible::skip;
      try_each({{driver_trial(release), std::move(variant)}});
    }
  }

  void try_the_case() {
    const bool hangs = failure_.cause == Cause::timeout;
    // A kernel case's kernels are all loaded before its first launch, so only a program can hang in lazy loading.
    if (hangs && lane_.instance.program) {
      Variant eager = lane_;
      eager.instance.program->env["CUDA_MODULE_LOADING"] = "EAGER";
      add(judged({Experiment::eager_loading, "with CUDA_MODULE_LOADING=EAGER"}, run_variant(eager)));
    }
    if (on_a_gpu()) try_compute_sanitizer();
    if (lane_.toolkit != nullptr) {
      try_on_the_cpu();
      if (hangs && trials_.back().answer == Answer::wrong) return;
    }
    for (const HostSanitizer sanitizer : {HostSanitizer::address, HostSanitizer::undefined})
      add(try_host_sanitizer(sanitizer, lane_, laboratory_));
  }

  // A sound case may rely on what only a GPU does, so other wrong values on the CPU show nothing.
  void try_on_the_cpu() {
    const Result result = run_variant(lane_.on_the_cpu());
    Trial trial = judged({Experiment::cpu_run, "on the CPU"}, result);
    const bool has_other_values = !result.output_hash.empty() && !failure_.output_hash.empty() &&
                                  result.output_hash != failure_.output_hash &&
                                  first_line(result.detail) != first_line(failure_.detail);
    if (trial.answer == Answer::wrong && has_other_values) trial.answer = Answer::unclear;
    add(std::move(trial));
  }

  void try_compute_sanitizer() {
    Trial untried{Experiment::gpu_sanitizer, "under compute-sanitizer"};
    Sanitizer sanitizer;
    try {
      if (failure_.cause == Cause::timeout) throw HostError("a hang gives no report");
      if (lane_.instance.expect_error) throw HostError("the case commits a fault on purpose");
      sanitizer = find_sanitizer("", laboratory_.workload().matrix.toolkits);
    } catch (const HostError& error) {
      untried.detail = error.what();
      return add(std::move(untried));
    }
    try_gpu_sanitizers(sanitizer, lane_, failure_, laboratory_, add_);
  }

  // Returns the arch that the GPU loads from the lane's build, or the build's last arch if there is no GPU.
  Arch arch_in_use() const {
    const std::vector<Arch> archs = archs_of(lane_.target, *lane_.toolkit);
    return (lane_.device ? arch_to_load(archs, lane_.device->cc) : std::nullopt).value_or(archs.back());
  }

  PlannedTrial in_the_other_form() const {
    Arch arch = arch_in_use();
    if (lane_.device && (arch.form == Arch::Form::ptx || is_incompatibility(failure_))) {
      arch = {Arch::Form::machine_code, lane_.device->cc, arch.number == lane_.device->cc ? arch.suffix : '\0'};
      return {Trial{Experiment::machine_code, "as machine code, " + arch.text(), arch.text()}, lane_.with_target(arch)};
    }
    arch.form = Arch::Form::ptx;
    return {lane_.device ? Trial{Experiment::jit, "through the driver's JIT, " + arch.text(), arch.text()}
                         : Trial{Experiment::ptx_only, "as far as PTX, " + arch.text(), arch.text()},
            lane_.with_target(arch)};
  }

  PlannedTrial with_flags(Experiment experiment, const std::vector<std::string>& flags) const {
    const bool sets_level = experiment == Experiment::ptxas_level || experiment == Experiment::device_debug;
    return {Trial{experiment, "with " + join(flags, " "), flags.back()},
            (sets_level ? lane_.without_ptxas_level() : lane_).with_flags(flags)};
  }

  void try_other_builds() {
    // Skip the builds that the driver is too old for, so that their errors are not mistaken for the failure.
    const bool incompatible = is_incompatibility(failure_);
    if (!incompatible) lane_.instance.incompatible = Incompatible::skip;
    std::vector<PlannedTrial> plans;
    const auto plan = [&](Experiment experiment, const std::vector<std::string>& flags) {
      plans.push_back(with_flags(experiment, flags));
    };
    if (!incompatible) {
      if (!is_static(failure_.cause)) plan(Experiment::no_fusing, {"--fmad=false"});
      if (Variant exact = lane_.without_fast_math();
          !is_static(failure_.cause) && exact.instance.sources.flags != lane_.instance.sources.flags)
        plans.push_back({Trial{Experiment::no_fast_math, "without -ftz and fast math"}, std::move(exact)});
      if (const Limits& limits = lane_.instance.limits; limits.registers || limits.spill_bytes) {
        plans.push_back({Trial{Experiment::no_limits, "without its `limits`"}, lane_});
        plans.back().variant.instance.limits = {};
      }
      if (failure_.symptoms.compiler_crashed) plan(Experiment::front_end_level, {"-Xcicc", "-O1"});
      for (const char* level : {"-O0", "-O1", "-O2", "-O3"}) plan(Experiment::ptxas_level, {"-Xptxas", level});
      plan(Experiment::device_debug, {"-G"});
    }
    // Also try the other form of code, except the JIT for a `resources` failure: PTX has no registers to count.
    if (lane_.device || failure_.cause == Cause::build) plans.push_back(in_the_other_form());
    if (failure_.cause == Cause::resources && plans.back().trial.experiment == Experiment::jit) plans.pop_back();
    for (const Target& target : targets_of(lane_.instance, laboratory_.workload().matrix)) {
      const auto is_planned = [&](const PlannedTrial& other) { return other.variant.target == target; };
      if (target == lane_.target || std::ranges::any_of(plans, is_planned)) continue;
      plans.push_back({Trial{Experiment::target, "for its target " + target.text(), target.text()}, lane_});
      plans.back().variant.target = target;
    }
    try_each(plans);
  }

  // Each wrong guess costs a whole timeout, so only the stage that hangs is tried with less optimisation.
  void try_to_end_the_build() {
    try_each({in_the_other_form()});
    const bool is_in_ptxas = trials_.back().answer == Answer::right;
    try_each({is_in_ptxas ? with_flags(Experiment::ptxas_level, {"-Xptxas", "-O0"})
                          : with_flags(Experiment::front_end_level, {"-Xcicc", "-O1"})});
  }

  void try_other_toolkits() {
    auto [toolkits, gaps] = laboratory_.all_toolkits();
    std::erase_if(toolkits, [&](const Toolkit& toolkit) { return toolkit.version == lane_.toolkit->version; });
    if (toolkits.empty()) gaps.emplace_back("no other is installed");
    for (const std::string& gap : gaps) add({Experiment::toolkit, "with another toolkit", "", Answer::not_tried, gap});
    std::vector<PlannedTrial> plans;
    for (const Toolkit& toolkit : toolkits)
      plans.push_back({toolkit_trial(toolkit.version), lane_.with_toolkit(toolkit)});
    try_each(plans);

    std::vector<Trial> installed;
    std::ranges::copy_if(trials_, std::back_inserter(installed), [&](const Trial& trial) {
      return std::ranges::count(toolkits, trial.setting, &Toolkit::version) > 0;
    });
    const ReleaseSpan span = release_span(Experiment::toolkit, failure_.toolkit_version, installed);
    const auto good =
        std::ranges::find(toolkits, span.last_good.empty() ? span.next_good : span.last_good, &Toolkit::version);
    if (good != toolkits.end()) try_exchanged_headers(*good);
    try_source_files(good != toolkits.end() ? good->nvcc : fs::path());
    const Arch arch = arch_in_use();
    const char* obstacle = good == toolkits.end()            ? "no toolkit here is good"
                           : failure_.symptoms.compiler_hung ? "it could cost another timeout"
                           : lane_.instance.program          ? "a program cannot be built so"
                           : arch.form == Arch::Form::ptx    ? "this target has no use for ptxas"
                                                             : nullptr;
    if (obstacle != nullptr)
      return add({Experiment::good_ptx, "good PTX through this ptxas", "", Answer::not_tried, obstacle});
    try_crossed(Experiment::good_ptx, *good, *lane_.toolkit);
    try_crossed(Experiment::good_ptxas, *lane_.toolkit, *good);
  }

  // The lane's own compiler without its optimiser is preferred, since the objects of two toolkits may not link.
  void try_source_files(const fs::path& good_nvcc) {
    if (!lane_.instance.is_external() || is_static(failure_.cause) || is_unsteady()) return;
    const Trial* unoptimised = find_like({Experiment::ptxas_level, "", "-O0"}, trials_);
    const bool is_optimiser = unoptimised != nullptr && unoptimised->answer == Answer::right;
    if (is_optimiser || !good_nvcc.empty())
      try_mixtures(mixing_files, is_optimiser ? fs::path() : good_nvcc, lane_, failure_, laboratory_, add_);
  }

  // One toolkit's compiler may refuse the other's CCCL, so both ways are tried.
  void try_exchanged_headers(const Toolkit& good) {
    const std::vector<std::string> headers = cccl_headers_of(lane_.instance);
    // A project's sources are not known.
    const bool may_use_cccl =
        lane_.instance.is_external() ? !has(Experiment::ptxas_level, Answer::right) : !headers.empty();
    if (!may_use_cccl || failure_.symptoms.compiler_hung) return;
    for (const auto& [experiment, owner, compiler] : {std::tuple(Experiment::good_headers, &good, lane_.toolkit),
                                                      std::tuple(Experiment::bad_headers, lane_.toolkit, &good)}) {
      Trial trial{.experiment = experiment,
                  .title = fmt::format("CCCL of {} with nvcc {}", owner->version, compiler->version),
                  .setting = good.version,
                  .names = headers};
      const TempFolder cccl;
      Variant variant = lane_.with_toolkit(*compiler).with_flags({"-I" + cccl.path().native()});
      add(judged(std::move(trial), link_cccl(*owner, cccl.path())
                                       ? run_variant(variant)
                                       : Result{.status = Status::skip, .detail = "that toolkit has no CCCL"}));
    }
  }

  void try_crossed(Experiment experiment, const Toolkit& front_end, const Toolkit& assembler) {
    CrossedProducts products(laboratory_.workload().compilers, front_end);
    add(judged({experiment, fmt::format("PTX of {} through ptxas {}", front_end.version, assembler.version),
                (experiment == Experiment::good_ptx ? front_end : assembler).version},
               run_variant(lane_.with_toolkit(assembler).with_target(arch_in_use()), &products)));
  }

  const Result first_seen_;
  Result& failure_;
  Variant lane_;
  Laboratory& laboratory_;
  Shortcuts shortcuts_;
  const std::function<void(const Trial&)>& show_;
  const AddTrial add_ = [this](Trial trial) { add(std::move(trial)); };
  std::vector<Trial> precedents_;
  std::vector<Trial> trials_;
  int hung_builds_ = 0;
};

}  // namespace

std::vector<Trial> run_experiments(Suspect& suspect, Laboratory& laboratory, Shortcuts shortcuts,
                                   const std::function<void(const Trial&)>& show) {
  return Experimenter(suspect, laboratory, shortcuts, show).run();
}

}  // namespace warpcheck
