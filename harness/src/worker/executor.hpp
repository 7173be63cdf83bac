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
  void run_passes_at_fence();
  void run_checked_passes();
  void run_timed_passes();
  // Keeps the first verdict of each cause.
  void note(const std::optional<Verdict>& verdict);
  // Finds out whether the device can go on, and returns the fault's verdict.
  Verdict recover_from(const DeviceFault& fault);
  // Only an error from the case's own load or launch meets `expect_error`, and not one from warpcheck's other calls.
  void own_call(const std::function<void()>& call);

  // Returns whether a pass may leave something in the module that the next pass would not overwrite.
  bool pass_spends_module() const;
  PassSetup setup_of_pass(std::size_t pass) const;
  void run_pass(PassSetup setup);
  void prepare_pass(const PassSetup& setup);
  void check_resources(const Launch& launch, const KernelInfo& kernel);
  // Runs all the launches and waits for them. Returns their time in milliseconds if the case is timed, or else 0.
  double launch_all(std::optional<std::uint32_t> poison);
  PassInspection inspect(Scrutiny scrutiny);
  // Also gives the attempt the pass's measurements, and its dump if the outputs are new.
  PassInspection inspect_and_record(Scrutiny scrutiny);
  void dump_failure();

  Device& device_;
  DeviceInfo info_;
  DeviceMemory memory_;
  SharedModule module_;
  bool module_is_fresh_ = false;  // it is loaded, and fit for the next pass

  // The state of the current execution.
  Execution execution_;
  Attempt attempt_;
  std::optional<Verdict> excess_;  // a broken limit, which does not stop the passes
  bool in_own_call_ = false;
  std::vector<BoundLaunch> launches_;
  std::vector<std::size_t> order_;
  std::size_t poisons_ = 0;  // how many the case needs, as far as its launches have shown
  std::set<std::string> dumped_hashes_;
};

}  // namespace warpcheck
