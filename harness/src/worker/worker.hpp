#pragma once

#include <optional>
#include <string>
#include <vector>

#include "device/nvml.hpp"
#include "model/device_info.hpp"
#include "support/channel.hpp"
#include "support/process.hpp"
#include "worker/execution.hpp"

namespace warpcheck {

enum class DeviceKind { gpu, cpu };

// The environment in which a process sees one GPU, or all of the inherited ones, and really compiles its PTX.
Environment cuda_environment(const std::string& only_gpu);

// The parent's end of a worker process, which is killed when this goes. Call its members in the order they stand.
class Worker {
 public:
  // `only_gpu` is a UUID, or empty. `wrapper` is a command to run the worker under, such as a sanitizer's.
  explicit Worker(DeviceKind kind, const std::string& only_gpu = "", const std::vector<std::string>& wrapper = {},
                  const Environment& environment = {});

  // Empty where no driver is installed or it sees no GPU. A broken driver is a HostError.
  const std::vector<DeviceInfo>& await_inventory();
  // Makes the context, and checks the GPU.
  Health open(const DeviceInfo& device);
  // A worker that dies or hangs gives a failure with `spoiled` set.
  Attempt execute(const SharedModule& module, Execution execution);
  // Lets it exit by itself, as a wrapper needs in order to write its report.
  Exit close(Seconds patience);

 private:
  // What it has printed since the last request.
  std::string printed() const;
  // Why no answer came.
  Verdict kill_and_explain(Clock::time_point deadline, Seconds patience);

  FileDescriptor output_;
  std::optional<Channel> channel_;
  std::optional<Child> child_;
  std::optional<std::vector<DeviceInfo>> inventory_;
  std::optional<Digest> module_;
};

}  // namespace warpcheck
