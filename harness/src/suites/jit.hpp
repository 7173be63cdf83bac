#pragma once

#include <optional>

#include "model/device_info.hpp"
#include "model/program.hpp"
#include "support/cache.hpp"
#include "support/process.hpp"

namespace warpcheck {

// The compilers that a lane gives to Triton, CuPy and JAX, by way of harness/runtime/jit/.
class JitCompilers {
 public:
  // `toolkit` is the lane's, or null.
  JitCompilers(const Program& program, const Toolkit* toolkit, const DeviceInfo& gpu, const Cache& cache);

  static bool are_wanted_by(const Program& program) { return program.jit || program.jit_experiment; }
  // Returns null for the compilers that the packages bring.
  const Toolkit* toolkit() const { return settings_.toolkit; }
  // Returns false while triage looks into something else, such as a test that compiles nothing.
  bool must_be_used() const { return !is_experiment_ || !settings_.kernels.notes.empty(); }

  // Writes the files for one start of the program into a new folder, and changes the environment to name them.
  void install(const fs::path& folder, Environment& environment) const;

 private:
  JitExperiment settings_;
  bool is_experiment_;
  fs::path cache_;  // empty if the packages keep their usual caches
  std::optional<FolderLock> hold_;
};

}  // namespace warpcheck
