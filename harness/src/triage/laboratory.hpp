#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "plan/workload.hpp"
#include "run/device_pool.hpp"
#include "run/job.hpp"
#include "run/scheduler.hpp"

namespace warpcheck {

// One lane of a case, perhaps changed for an experiment.
struct Variant {
  Case instance;
  const Toolkit* toolkit = nullptr;  // null on the CPU
  Target target;
  std::optional<DeviceInfo> device;    // with none it is only built
  std::optional<Sanitizer> sanitizer;  // for a failure that only it sees

  Variant with_flags(const std::vector<std::string>& flags) const;
  // ptxas refuses -G beside a level that the case names.
  Variant without_ptxas_level() const;
  Variant with_toolkit(const Toolkit& other) const;
  Variant with_target(const Arch& arch) const;
  Variant on_the_cpu() const;
  Build build() const { return {toolkit, target, {&instance}}; }
};

// The failure that a command looks into.
struct Suspect {
  Variant lane;
  Result result;

  // What makes a program with `reports` run only the failing test.
  std::vector<std::string> test_arguments() const;
};

constexpr bool shows_a_failure(Status status) { return is_failure(status) || status == Status::xfail; }

// Runs variants as `run` would, but records nothing and heeds no `known` entry.
class Laboratory {
 public:
  // Opens the config's devices and those that the selection names. Throws a HostError if one of the latter, or a
  // toolkit that it names, is missing.
  Laboratory(const Config& config, const std::string& wanted, const Selection& selection);

  Workload& workload() { return workload_; }
  const std::vector<DeviceInfo>& devices() const { return pool_.choice().devices; }
  // Those of devices() that the selection chooses.
  const std::vector<DeviceInfo>& chosen_devices() const { return workload_.matrix.devices; }
  Station& station_of(const DeviceInfo& device);

  // Every lane that the selection chooses, the newest toolkit first.
  std::vector<Result> run_chosen();
  // A result for the case, and one for each test inside a program. `products` replaces the compilers.
  std::vector<Result> run(const Variant& variant, ProductSource* products = nullptr);
  // Fills the cache, on all cores.
  void build_ahead(const std::vector<Variant>& variants);

  // Gives `use` the variant's job, ready to execute, or else returns why it is not.
  std::optional<Verdict> with_job(const Variant& variant, const std::function<void(const Job&)>& use,
                                  ProductSource* products = nullptr);

 private:
  std::vector<Result> collect(std::vector<Case> cases, const Matrix& matrix, ProductSource& products, DevicePool& pool,
                              const RunOptions& options);

  Workload workload_;
  DevicePool pool_;
  DevicePool cpu_pool_{{std::string(cpu_device)}, {}};
};

}  // namespace warpcheck
