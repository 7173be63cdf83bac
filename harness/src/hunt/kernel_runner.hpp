#pragma once

#include <optional>
#include <semaphore>
#include <span>

#include "gpus/gpu_pool.hpp"
#include "hunt/generated_kernel.hpp"
#include "model/toolkit.hpp"
#include "support/system.hpp"

namespace warpcheck {

struct KernelFailure {
  std::size_t kernel = 0;
  Cause cause = Cause::mismatch;  // `build` for a compiler that crashes or hangs, also within the driver
  // For a mismatch, the first wrong output and its first wrong element.
  std::string output;
  std::size_t element = 0;
};

// All runners together run no more compilers than this allows.
struct CompilerSlots {
  std::size_t count = 1;
  std::counting_semaphore<> free{static_cast<std::ptrdiff_t>(count)};
};

// Compiles generated kernels with one toolkit for one target, and judges them on one GPU. Many threads may use it.
struct KernelRunner {
  const Toolkit* toolkit = nullptr;
  Target target;
  const DeviceInfo* gpu = nullptr;  // without one, kernels are only compiled
  GpuPool* pool = nullptr;
  CompilerSlots* slots = nullptr;
  Seconds build_timeout{};
  std::string ptxas_level;  // empty for the default

  Lease lease() const;

  // Returns the kernels' failures in order, or only the first with the `sought` cause. Throws a HostError if the GPU is
  // lost, or if the compiler refuses the source without crashing. `has_met_one` is set at the first sign of a failure,
  // for a caller that may be interrupted before it learns whose that is.
  std::vector<KernelFailure> failures_of(std::span<const GeneratedKernel> kernels, std::optional<Cause> sought = {},
                                         bool* has_met_one = nullptr) const;
};

}  // namespace warpcheck
