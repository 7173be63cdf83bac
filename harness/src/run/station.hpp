#pragma once

#include <future>
#include <memory>
#include <set>
#include <string>

#include "worker/worker.hpp"

namespace warpcheck {

// One device and the workers that own it in turn. One thread uses it at a time.
class Station {
 public:
  // Starts opening the device in the background. `first` is a worker that has opened none yet, or null.
  Station(DeviceInfo device, std::unique_ptr<Worker> first);

  const DeviceInfo& device() const { return device_; }

  // On a device that has been set aside, the attempt is error/device_lost.
  Attempt execute(const SharedModule& module, Execution execution);
  // Frees the device. What comes next runs in a fresh process.
  void stop_worker();
  // Frees it for a process that is no worker. The error for all its work, if it has been set aside.
  std::optional<Verdict> release_device();
  // Starts a worker if there is none, which checks the device. The error for all its work, once it has failed that.
  std::optional<Verdict> ensure_worker();

  // Failures seen twice on this device, which need no confirming again.
  std::set<Digest> confirmed_failures;

 private:
  void open_device();

  DeviceInfo device_;
  std::unique_ptr<Worker> worker_;
  std::optional<std::uint64_t> ecc_errors_;  // at the start
  std::optional<Verdict> loss_;
  std::future<void> opening_;
};

}  // namespace warpcheck
