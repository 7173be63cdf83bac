#pragma once

#include <functional>
#include <optional>
#include <set>
#include <vector>

#include "gpus/gpu_pool.hpp"
#include "plan/workload.hpp"
#include "run/job.hpp"
#include "run/scheduler.hpp"
#include "toolchain/toolkit_search.hpp"

namespace warpcheck {

// One lane of a case, perhaps changed for an experiment.
struct Variant {
  Case instance;
  const Toolkit* toolkit = nullptr;  // null on the CPU, and for a command without `build`
  Target target;
  std::optional<DeviceInfo> device;            // without a device, the variant is only built
  std::optional<Sanitizer> sanitizer;          // set if the failure shows only under the sanitizer
  std::optional<std::set<std::string>> tests;  // of a suite; all of them if it is not set

  Variant with_flags(const std::vector<std::string>& flags) const;
  // Removes the case's own -Xptxas -O level, because ptxas refuses -G together with such a level.
  Variant without_ptxas_level() const;
  Variant without_fast_math() const;
  Variant with_toolkit(const Toolkit& other) const;
  Variant with_target(const Arch& arch) const;
  Variant on_the_cpu() const;
  // Gives access to the compilers that run with an external case's tests, which start as the lane's own.
  JitExperiment& jit();
  Build build() const { return {toolkit, target, {&instance}}; }
};

// The failure that a command looks into.
struct Suspect {
  Variant lane;
  Result result;

  // Returns the arguments that make a program with `reports` run only the failing test.
  std::vector<std::string> test_arguments() const;
};

// Returns the chosen case that a result is about, or null if the case or that test of it is not chosen.
const Case* case_behind(const TestId& id, const std::vector<Case>& cases);

// Runs variants as `warpcheck run` would, but records nothing and ignores `known` entries.
class Laboratory {
 public:
  // Opens the config's devices and those that the selection names, under every driver that can be found. Throws a
  // HostError if a device or a toolkit that the selection names is missing.
  Laboratory(const Config& config, const std::string& wanted, const Selection& selection);

  Workload& workload() { return workload_; }
  const std::vector<DeviceInfo>& devices() const { return pool_.choice().devices; }
  // Returns the subset of devices() that the selection chooses.
  const std::vector<DeviceInfo>& chosen_devices() const { return workload_.matrix.devices; }
  // Returns the config's toolkits and every other installed release, sorted by version.
  const ToolkitChoice& all_toolkits();
  Lease lease(const DeviceInfo& device);

  // Runs every lane that the selection chooses, and returns the results with the newest toolkit first.
  std::vector<Result> run_chosen();
  // Does the same with the whole of each suite of which only some tests are chosen, and returns the results of those.
  std::vector<Result> run_chosen_in_their_suites();
  // Runs the variant and returns its result, or one for each test inside a program, in the order in which they ended. A
  // non-null `products` supplies the builds instead of the usual compilers.
  std::vector<Result> run(const Variant& variant, ProductSource* products = nullptr);
  // Returns what run() gives for each variant of one failing lane. Starting takes most of a command's time, so its runs
  // share the GPU. One that neither passes nor shows that very failure is made again alone.
  std::vector<std::vector<Result>> run_each(const std::vector<Variant>& variants, const Result& failure);
  // Compiles the variants in parallel, so that run() finds their builds in the cache.
  void build_ahead(const std::vector<Variant>& variants);

  // Prepares the variant's job and passes it to `use`. If the job cannot be executed, returns the verdict that says
  // why.
  std::optional<Verdict> with_job(const Variant& variant, const std::function<void(const Job&)>& use,
                                  ProductSource* products = nullptr);

 private:
  bool is_usual_driver(const std::string& driver_name) const;
  std::vector<Result> run_in_chosen_lanes(std::vector<Case> cases);
  std::vector<Result> run_in(GpuPool& pool, const Variant& variant, ProductSource& products);
  std::vector<Result> collect(std::vector<Case> cases, const Matrix& matrix, ProductSource& products, GpuPool& pool,
                              const RunOptions& options);

  Workload workload_;
  GpuPool pool_;
  std::vector<std::string> usual_drivers_;  // those that `run` would take with these flags
  std::optional<ToolkitChoice> all_toolkits_;
  bool is_disturbed_by_sharing_ = false;
  GpuPool cpu_pool_{{}, {.devices = {std::string(cpu_device)}}};
};

}  // namespace warpcheck
