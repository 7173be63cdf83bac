#pragma once

#include "model/device_info.hpp"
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
  };

  Verdict run_passes();
  Verdict run_checked_passes();
  Verdict run_timed_passes();
  Verdict judge_fault(const DeviceFault& fault);

  void prepare_pass();
  void check_resources(const Launch& launch, const KernelInfo& kernel) const;
  // Runs all the launches and waits for them. Returns their time in milliseconds if the case is timed, or else 0.
  double launch_all();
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
  std::vector<BoundLaunch> launches_;
  std::vector<std::string> dumped_hashes_;
};

}  // namespace warpcheck
