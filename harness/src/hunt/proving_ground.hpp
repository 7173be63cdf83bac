#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <span>

#include "hunt/generator/random_kernel.hpp"
#include "model/toolkit.hpp"
#include "run/station.hpp"
#include "support/system.hpp"

namespace warpcheck {

// A few workers on one GPU under one driver. Each compiles its own PTX, and one can work while another's data travel.
class SharedGpu {
 public:
  SharedGpu(const DeviceInfo& device, unsigned jobs);

  const DeviceInfo& device() const { return device_; }
  // Waits for a free station, and calls `use` with it.
  void with_station(const std::function<void(Station&)>& use);

 private:
  DeviceInfo device_;
  std::deque<Station> stations_;
  std::vector<Station*> free_;
  std::mutex mutex_;
  std::condition_variable freed_;
};

struct KernelFailure {
  std::size_t kernel = 0;
  Cause cause = Cause::mismatch;  // `build` for a compiler that crashes or hangs, also within the driver
  // For a mismatch, the first wrong value and its thread.
  std::optional<std::size_t> output;
  std::size_t thread = 0;
};

// Compiles generated kernels with one toolkit for one target, and judges them on one GPU. Many threads may use it.
struct ProvingGround {
  const Toolkit* toolkit = nullptr;
  Target target;
  SharedGpu* gpu = nullptr;  // without one, kernels are only compiled
  Seconds build_timeout{};

  // Returns the kernels' failures in order, or only the first with the `sought` cause. Throws a HostError if the GPU is
  // lost, or if the compiler refuses the source without crashing.
  std::vector<KernelFailure> failures_of(std::span<const RandomKernel> kernels, std::optional<Cause> sought = {}) const;
};

}  // namespace warpcheck
