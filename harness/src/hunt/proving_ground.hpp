#pragma once

#include <optional>
#include <span>

#include "gpus/gpu_pool.hpp"
#include "hunt/generator/random_kernel.hpp"
#include "model/toolkit.hpp"
#include "support/system.hpp"

namespace warpcheck {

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
  const DeviceInfo* gpu = nullptr;  // without one, kernels are only compiled
  GpuPool* pool = nullptr;
  std::size_t workers = 1;  // each compiles its own PTX, and one can work while another's data travel
  Seconds build_timeout{};

  Lease lease() const;

  // Returns the kernels' failures in order, or only the first with the `sought` cause. Throws a HostError if the GPU is
  // lost, or if the compiler refuses the source without crashing.
  std::vector<KernelFailure> failures_of(std::span<const RandomKernel> kernels, std::optional<Cause> sought = {}) const;
};

}  // namespace warpcheck
