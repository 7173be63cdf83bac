#pragma once

#include <optional>
#include <string>
#include <vector>

#include "device/nvml.hpp"
#include "model/device_info.hpp"
#include "support/channel.hpp"
#include "support/process.hpp"
#include "support/system.hpp"
#include "worker/execution.hpp"

namespace warpcheck {

// Returns the environment for a process that uses CUDA. The driver's JIT cache starts empty and ends with this process,
// so that each PTX is compiled once, and in this run. The process has the GPU's driver, and sees only that GPU, or all
// the inherited ones if it has no id. The loader looks in `libraries` after the driver's folder.
Environment cuda_environment(const DeviceInfo& gpu,
                             const std::optional<std::string>& libraries = environment_variable("LD_LIBRARY_PATH"));

// What a worker finds when it starts.
struct Inventory {
  std::vector<DeviceInfo> devices;  // none if no driver is installed, or it sees no GPU
  std::string fault;                // why the driver does not start
  bool is_busy = false;             // whether the fault is a refusal that may soon end
  unsigned installed_gpus = 0;      // counted only after a fault
  bool lacks_driver = false;
};

// The parent's handle on a worker process. The destructor kills the process. Call the methods in the order of
// declaration.
class Worker {
 public:
  // `wrapper` is a command to run the worker under, such as a sanitizer's.
  explicit Worker(const DeviceInfo& device, const std::vector<std::string>& wrapper = {},
                  const Environment& environment = {});

  const Inventory& await_inventory();
  // Makes the worker open the device. For a GPU, this creates the context and runs the health check. A later call only
  // repeats the check.
  Health open(const DeviceInfo& device);
  // If the worker dies or hangs, returns a failed attempt with `spoiled` set.
  Attempt execute(const SharedModule& module, Execution execution);
  // Gives the worker `time_limit` to exit by itself, and then kills it. A wrapper needs a normal exit to write its
  // report.
  Exit close(Seconds time_limit);

 private:
  // Returns the worker's output since the last request.
  std::string printed() const;
  // Ends a worker that did not answer, and returns a verdict that says why.
  Verdict kill_and_explain(TimeLimit& time_limit);

  FileDescriptor output_;
  std::optional<Channel> channel_;
  std::optional<Child> child_;
  std::optional<Inventory> inventory_;
  bool is_open_ = false;
  std::optional<Digest> module_;
};

}  // namespace warpcheck
