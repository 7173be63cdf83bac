#pragma once

#include <memory>

#include "triage/mixtures.hpp"

namespace warpcheck {

// What experiments have shown of the compilers that run with a test, such as Triton's ptxas and NVRTC.
struct RuntimeFindings {
  bool compiles = false;
  std::unique_ptr<TempFolder> good;  // the notes of a run with a compiler that is right, if there is one
  Names kernels;                     // those that the failure needs
};

// Tries such compilers without their optimiser, without fusing and from the other toolkits, and then finds the kernels.
// A test that compiles nothing gets no trial. `may_skip` is told whether a good compiler has been found yet.
RuntimeFindings try_runtime_compilers(const Variant& lane, const Result& failure, Laboratory& laboratory,
                                      const std::function<bool(const Trial&, bool has_good)>& may_skip,
                                      const AddTrial& add);

}  // namespace warpcheck
