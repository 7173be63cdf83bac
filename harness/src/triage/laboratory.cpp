#include "triage/laboratory.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <tuple>

#include "cpu/execution/cpu_device.hpp"
#include "model/driver_word.hpp"
#include "model/failure_pattern.hpp"
#include "model/flag.hpp"
#include "model/lane_key.hpp"
#include "suites/framework.hpp"
#include "support/log.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"
#include "support/version.hpp"
#include "triage/trial.hpp"
#include "worker/driver_search.hpp"

namespace warpcheck {
namespace {

// Triage compares the failing lane with others, so it opens more than the selection chooses.
Selection selection_to_open(const Config& config, Selection selection) {
  selection.devices.insert(selection.devices.end(), config.devices.begin(), config.devices.end());
  selection.drivers.insert(selection.drivers.end(), config.drivers.begin(), config.drivers.end());
  selection.drivers.emplace_back(system_driver);
  for (const std::string& release : installed_drivers()) {
    const auto means_it = [&](const std::string& word) { return means_driver(word, release, release); };
    if (std::ranges::none_of(selection.drivers, means_it)) selection.drivers.push_back(release);
  }
  return selection;
}

constexpr unsigned most_side_by_side = 8;

// Only `data` gives each run a folder of its own, and the runs of a project would wait for one another's builds.
bool may_share(const Case& instance, const std::optional<DeviceInfo>& gpu) {
  return !instance.needs_build() && instance.program->folder.empty() && instance.program->parallel != 1U &&
         instance.program->gpus == 1 && gpu && !gpu->is_cpu() && !gpu->is_exclusive;
}

bool is_as_expected(const Result& result, const Result& failure) {
  if (result.status == Status::pass) return true;
  return result.status == Status::fail && result.cause == failure.cause &&
         common_pattern(failure_pattern(result.detail), failure_pattern(failure.detail));
}

}  // namespace

Variant Variant::with_flags(const std::vector<std::string>& flags) const {
  Variant changed = *this;
  changed.instance.sources.flags.insert(changed.instance.sources.flags.end(), flags.begin(), flags.end());
  return changed;
}

Variant Variant::without_ptxas_level() const {
  std::vector<Flag> kept;
  for (const Flag& flag : parse_flags(instance.sources.flags)) {
    if (flag.kind != Flag::Kind::for_ptxas) {
      kept.push_back(flag);
      continue;
    }
    std::vector<Flag> options = flag.forwarded();
    std::erase_if(options, [](const Flag& option) { return option.kind == Flag::Kind::optimisation; });
    if (!options.empty()) kept.push_back({.words = {"-Xptxas", join(words_of(options), ",")}});
  }
  Variant changed = *this;
  changed.instance.sources.flags = words_of(kept);
  return changed;
}

Variant Variant::without_fast_math() const {
  std::vector<Flag> flags = parse_flags(instance.sources.flags);
  std::erase_if(flags, [](const Flag& flag) { return flag.flushes_subnormals(); });
  Variant changed = *this;
  changed.instance.sources.flags = words_of(flags);
  return changed;
}

Variant Variant::with_toolkit(const Toolkit& other) const {
  return {instance, &other, target, device, sanitizer, tests};
}

Variant Variant::with_target(const Arch& arch) const {
  return {instance, toolkit, {Target::Kind::listed, {arch}}, device, sanitizer, tests};
}

Variant Variant::on_the_cpu() const { return {instance, nullptr, {}, host_as_device()}; }

JitExperiment& Variant::jit() {
  Program& program = *instance.program;
  if (!program.jit_experiment) program.jit_experiment = {.toolkit = program.jit ? toolkit : nullptr};
  return *program.jit_experiment;
}

std::vector<std::string> Suspect::test_arguments() const {
  const Program::Reports reports = lane.instance.program->reports;
  if (result.test.empty() || reports == Program::Reports::junit) return {};
  return {reports == Program::Reports::gtest ? gtest_filter({result.test}) : benchmark_filter({result.test})};
}

const Case* case_behind(const TestId& id, const std::vector<Case>& cases) {
  const auto found = std::ranges::find(cases, id.instance, &Case::name);
  if (found == cases.end()) return nullptr;
  const bool is_chosen =
      id.test.empty() || (found->program && TestChoice{found->program->chosen_tests}.wants(std::string(id.test)));
  return is_chosen ? &*found : nullptr;
}

Laboratory::Laboratory(const Config& config, const std::string& wanted, const Selection& selection)
    : workload_(config),
      pool_(config, selection_to_open(config, selection)),
      usual_drivers_(drivers_chosen(config, selection)) {
  load_sources(workload_, {wanted}, selection);
  if (!selection.toolkits.empty() && !workload_.gaps.empty()) throw HostError(join(workload_.gaps, "\n"));
  if (devices().empty() && !pool_.choice().gaps.empty()) throw HostError(join(pool_.choice().gaps, "\n"));
  workload_.matrix.devices = devices();
  if (!selection.drivers.empty()) {
    std::erase_if(workload_.matrix.devices,
                  [&](const DeviceInfo& device) { return !is_usual_driver(device.driver_name); });
    if (workload_.matrix.devices.empty()) throw HostError(join(pool_.choice().gaps, "\n"));
  }
  if (selection.devices.empty()) return;
  std::erase_if(workload_.matrix.devices, [](const DeviceInfo& device) { return device.is_cpu(); });
  DeviceChoice choice = choose_devices(workload_.matrix.devices, selection.devices, selection.excluded_devices);
  if (!choice.gaps.empty()) throw HostError(join(choice.gaps, "\n"));
  workload_.matrix.devices = std::move(choice.devices);
}

bool Laboratory::is_usual_driver(const std::string& driver_name) const {
  return std::ranges::count(usual_drivers_, word_for_driver(driver_name)) > 0;
}

const ToolkitChoice& Laboratory::all_toolkits() {
  if (!all_toolkits_) all_toolkits_ = every_toolkit(workload_.config.toolkits, workload_.compilers.builds);
  return *all_toolkits_;
}

Lease Laboratory::lease(const DeviceInfo& device) {
  return (device.is_cpu() ? cpu_pool_ : pool_).acquire(device, Needs::whole_gpu);
}

std::vector<Result> Laboratory::collect(std::vector<Case> cases, const Matrix& matrix, ProductSource& products,
                                        GpuPool& pool, const RunOptions& options) {
  for (Case& instance : cases) {
    instance.known.clear();
    instance.timed = false;
  }
  std::mutex mutex;
  std::vector<Result> results;
  // A test's provisional result comes as it ends, and keeps the place for the final one.
  std::map<LaneKey, std::size_t> places;
  const auto gather = [&](const std::vector<Result>& lane) {
    const std::lock_guard lock(mutex);
    for (const Result& result : lane) {
      const auto [place, is_new] = places.try_emplace(LaneKey::of(result), results.size());
      (is_new ? results.emplace_back() : results[place->second]) = result;
    }
  };
  run_cases(cases, matrix, products, workload_.cache, pool, options, {.judged = gather});
  std::erase_if(results, std::mem_fn(&Result::is_provisional));
  return results;
}

std::vector<Result> Laboratory::run_in_chosen_lanes(std::vector<Case> cases) {
  const auto is_chosen = [&](const Result& lane) {
    return lane.device.empty() || (Slot::of(lane).is_on_any(chosen_devices()) &&
                                   (lane.device == cpu_device || is_usual_driver(lane.driver_name)));
  };
  std::vector<Result> results =
      collect(std::move(cases), workload_.matrix, *workload_.products, pool_, {.is_wanted = is_chosen});
  std::ranges::sort(results, {},
                    [](const Result& result) { return std::tie(result.case_name, result.arch, result.device); });
  std::ranges::stable_sort(results, [](const Result& a, const Result& b) {
    return compare_versions(a.toolkit_version, b.toolkit_version) > 0;
  });
  return results;
}

std::vector<Result> Laboratory::run_chosen() { return run_in_chosen_lanes(workload_.cases); }

std::vector<Result> Laboratory::run_chosen_in_their_suites() {
  std::vector<Case> suites;
  for (const Case& instance : workload_.cases) {
    if (instance.program && !instance.program->chosen_tests.empty())
      suites.emplace_back(instance).program->chosen_tests.clear();
  }
  if (suites.empty()) return {};
  log_notice("Nothing fails alone, so the whole suite runs now.");
  std::vector<Result> results = run_in_chosen_lanes(std::move(suites));
  std::erase_if(
      results, [&](const Result& result) { return result.test.empty() || !case_behind(result.id(), workload_.cases); });
  return results;
}

std::vector<Result> Laboratory::run(const Variant& variant, ProductSource* products) {
  GpuPool no_devices;
  GpuPool& pool = !variant.device ? no_devices : variant.device->is_cpu() ? cpu_pool_ : pool_;
  return run_in(pool, variant, products != nullptr ? *products : *workload_.products);
}

std::vector<std::vector<Result>> Laboratory::run_each(const std::vector<Variant>& variants, const Result& failure) {
  std::vector<std::vector<Result>> all(variants.size());
  const Case* as_written = case_behind(failure.id(), workload_.cases);
  const bool shares = variants.size() > 1 && !is_disturbed_by_sharing_ && failure.cause != Cause::timeout &&
                      as_written != nullptr && may_share(*as_written, variants[0].device);
  if (shares) {
    const DeviceInfo& gpu = *variants[0].device;
    const Lease whole = lease(gpu);
    whole.clear_gpu();
    const auto run_one = [&](std::size_t n, unsigned) {
      GpuPool own({gpu});
      own.acquire(gpu, Needs::worker).station().confirmed_failures = whole.station().confirmed_failures;
      all[n] = run_in(own, variants[n], *workload_.products);
    };
    parallel_for(variants.size(), run_one, std::min(core_count(), most_side_by_side));
  }
  for (std::size_t n = 0; n < variants.size(); ++n) {
    if (shares && is_as_expected(result_like(failure, all[n]), failure)) continue;
    all[n] = run(variants[n]);
    is_disturbed_by_sharing_ |= shares && is_as_expected(result_like(failure, all[n]), failure);
  }
  return all;
}

std::vector<Result> Laboratory::run_in(GpuPool& pool, const Variant& variant, ProductSource& products) {
  Case instance = variant.instance;
  instance.archs = {variant.target};
  if (instance.program) instance.program->chosen_tests.clear();
  Matrix matrix;
  if (variant.toolkit != nullptr) matrix.toolkits = {*variant.toolkit};
  const auto is_its_lane = [&](const Result& lane) {
    return lane.device.empty() || Slot::of(lane).is_on(*variant.device);
  };
  const Toolkit* given =
      instance.needs_build() ? nullptr : instance.program->jit_experiment.value_or(JitExperiment()).toolkit;
  std::vector<Result> results =
      collect({std::move(instance)}, matrix, products, pool,
              {.is_wanted = is_its_lane,
               .tests_wanted = [&](const Result&) { return TestChoice{.only = variant.tests}; },
               .sanitizer = variant.sanitizer});
  if (given == nullptr) return results;
  for (Result& result : results)
    std::tie(result.toolkit, result.toolkit_version) = std::tie(given->name, given->version);
  return results;
}

void Laboratory::build_ahead(const std::vector<Variant>& variants) {
  parallel_for(variants.size(), [&](std::size_t n, unsigned) {
    const Variant& variant = variants[n];
    try {
      if (variant.toolkit != nullptr && !lanes_of(variant.instance, *variant.toolkit, variant.target, {})[0].skip)
        workload_.products->code(variant.build());
    } catch (const HostError&) {
      return;  // running the variant later gives the same error, and reports it
    }
  });
}

std::optional<Verdict> Laboratory::with_job(const Variant& variant, const std::function<void(const Job&)>& use,
                                            ProductSource* products) {
  ProductSource& source = products != nullptr ? *products : *workload_.products;
  References references({&variant.instance}, source, workload_.cache);
  const std::vector<DeviceInfo> devices{variant.device.value()};
  Job job{&variant.instance, variant.toolkit};
  if (variant.toolkit == nullptr) {
    if (variant.instance.is_build_only()) return Verdict::skipped(Cause::none, "it has nothing to run");
    job.lane = cpu_lane_of(variant.instance, devices).value();
    // A case whose reference is its own CPU run has nothing to compare here, but a sanitizer can still check it.
    if (job.lane.skip && job.lane.skip->cause != Cause::self_reference) return job.lane.skip;
    if (auto verdict = prepare_job(job, references)) return verdict;
  } else {
    job.lane = lanes_of(variant.instance, *variant.toolkit, variant.target, devices).at(0);
    if (job.lane.skip) return job.lane.skip;
    job.built = load_built_code(source.code(variant.build()), variant.build());
    if (auto verdict = prepare_job(job, references)) return verdict;
  }
  use(job);
  return std::nullopt;
}

}  // namespace warpcheck
