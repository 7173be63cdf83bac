#pragma once

#include <future>
#include <memory>
#include <set>
#include <string>

#include "worker/worker.hpp"

namespace warpcheck {

// A device under one driver, and the workers that own it in turn. It is used under a Lease.
class Station {
 public:
  explicit Station(DeviceInfo device) : device_(std::move(device)) {}

  // Starts opening the device in the background. `first` is a worker that has not opened a device yet, or null.
  void open_ahead(std::unique_ptr<Worker> first);

  const DeviceInfo& device() const { return device_; }

  // Executes in the worker, starting it if needed. Returns error/device_lost if the device has been set aside.
  Attempt execute(const SharedModule& module, Execution execution);
  // Stops the workers and frees the device, so that the next execution runs in a fresh process.
  void stop_worker();
  // Has the next execution run in another process, after a health check. Two workers take turns at this, because a new
  // process costs as much as a thousand cases.
  void change_worker();
  // Has the first worker leave in the background once it has checked the device, so that no program waits for that.
  void expect_only_programs();
  // Returns the device_lost error if the device has been set aside.
  const std::optional<Verdict>& loss() const { return loss_; }
  // Call this after each process that wanted a context. If it was refused one, this pauses and returns true, so that
  // it can be started again. It gives up once the refusals have lasted a minute, or `limit` if that is less.
  bool waits_out(bool is_refused, Seconds limit = Seconds::max());
  // Starts a worker if there is none, which checks the device's health. A device that fails the check is set aside for
  // the rest of the run, and the device_lost error is returned.
  std::optional<Verdict> ensure_worker();

  // Digests of the failures seen twice on this device. They are not retried when they occur again.
  std::set<Digest> confirmed_failures;

 private:
  void open_device();

  DeviceInfo device_;
  std::unique_ptr<Worker> worker_;
  std::unique_ptr<Worker> resting_;
  bool needs_check_ = false;                 // the worker has changed since the last health check
  std::optional<std::uint64_t> ecc_errors_;  // the count when the device was first opened
  std::optional<Verdict> loss_;
  std::optional<Clock::time_point> refused_since_;
  std::future<void> opening_;
};

}  // namespace warpcheck
