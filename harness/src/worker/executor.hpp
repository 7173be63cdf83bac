#pragma once

#include "model/device_info.hpp"
#include "worker/buffer_views.hpp"
#include "worker/device_memory.hpp"
#include "worker/pass_inspection.hpp"

namespace warpcheck {

// Executes cases on a device and judges their outputs. It runs in the worker process, which SIGALRM ends on a timeout.
class Executor {
 public:
  Executor(Device& device, DeviceInfo info) : device_(device), info_(std::move(info)), memory_(device) {}

  void use_module(SharedModule module);
  Attempt execute(Execution execution);

 private:
  struct BoundLaunch {
    Kernel kernel;
    LaunchShape shape;
    std::vector<std::string> arguments;
    std::unique_ptr<BufferViews> views;
  };

  // These add their verdicts to the attempt.
  void run_passes();
  void run_checked_passes();
  void run_timed_passes();
  // Keeps the first verdict of each cause.
  void note(const std::optional<Verdict>& verdict);
  // Finds out whether the device can go on, and returns the fault's verdict.
  Verdict recover_from(const DeviceFault& fault);
  // Only an error from the case's own load or launch meets `expect_error`, and not one from warpcheck's other calls.
  void own_call(const std::function<void()>& call);

  void prepare_pass();
  void check_resources(const Launch& launch, const KernelInfo& kernel);
  // Runs all the launches and waits for them. Returns their time in milliseconds if the case is timed, or else 0.
  // Shared and local memory are poisoned before each launch, if a poison is given.
  double launch_all(std::optional<Poison> poison);
  PassInspection inspect(Poison poison);
  void dump_failure();

  Device& device_;
  DeviceInfo info_;
  DeviceMemory memory_;
  SharedModule module_;
  bool module_is_loaded_ = false;

  // The state of the current execution.
  Execution execution_;
  Attempt attempt_;
  std::optional<Verdict> excess_;  // a broken limit, which does not stop the passes
  bool in_own_call_ = false;
  std::vector<BoundLaunch> launches_;
  std::vector<std::size_t> order_;
  std::vector<std::string> dumped_hashes_;
};

}  // namespace warpcheck
