#pragma once

#include <optional>
#include <vector>

#include "model/case.hpp"
#include "model/cuda_error.hpp"
#include "model/device_info.hpp"
#include "model/toolkit.hpp"
#include "toolchain/external/project_order.hpp"

namespace warpcheck {

struct Matrix {
  std::vector<Toolkit> toolkits;
  std::vector<Target> targets;
  std::vector<DeviceInfo> devices;
};

// One compilation, with one toolkit and target, for all the cases that share the same code.
struct Build {
  const Toolkit* toolkit = nullptr;
  Target target;
  std::vector<const Case*> cases;
  unsigned threads = 1;  // files of a program that may compile at once
  // A project's own build uses the following.
  bool is_target_named = true;
  const DeviceInfo* gpu = nullptr;

  ProjectOrder project_order() const { return {*cases.at(0), *toolkit, target, is_target_named, gpu, threads}; }
};

// A case on one toolkit, target and device. A run must produce one result for each lane.
struct Lane {
  Result result;  // with the case, toolkit, target and device filled in
  const DeviceInfo* device = nullptr;
  std::optional<Verdict> skip;              // set if the lane is known to be skipped before building
  std::vector<const DeviceInfo*> partners;  // the further GPUs of a program that has `gpus`
};

// Returns a case's targets without duplicates, with `native` resolved.
std::vector<Target> targets_of(const Case& instance, const Matrix& matrix);

// Returns the builds in the order of the cases.
std::vector<Build> plan_builds(const std::vector<Case>& cases, const Matrix& matrix);

// Returns a lane for each GPU that would run this build of the case, or else a single lane with no device.
std::vector<Lane> lanes_of(const Case& instance, const Toolkit& toolkit, const Target& target,
                           const std::vector<DeviceInfo>& devices);

// Returns the case's lane on the device `cpu`, if that is among `devices`. A build-only case gets this lane only when
// there is no toolkit, so that it still has a result.
std::optional<Lane> cpu_lane_of(const Case& instance, const std::vector<DeviceInfo>& devices, bool has_toolkit = true);

// Returns the lanes that need no build by a toolkit: the one on `cpu`, and for a command without `build` one on each
// GPU, or a single one with no device.
std::vector<Lane> lanes_without_toolkit(const Case& instance, const std::vector<DeviceInfo>& devices, bool has_toolkit);

// Returns the lanes in which a command without `build` gives the toolkit to its packages. They have no target, since
// each package chooses its own.
std::vector<Lane> jit_lanes_of(const Case& instance, const Toolkit& toolkit, const std::vector<DeviceInfo>& devices);

// Returns true if every GPU must try the build, even an incompatible GPU, so that the driver's answer decides the
// result.
inline bool tries_regardless(const Case& instance) {
  return instance.incompatible == Incompatible::fail || is_load_error(instance.expect_error.value_or(0));
}

// Returns a gap for the cases that would run with no lane that can check their `limits`.
std::vector<std::string> unchecked_limits(const std::vector<Case>& cases, const Matrix& matrix);

// Returns a hash that is equal for runs that have the same lanes of the same cases.
std::string plan_hash(const std::vector<Case>& cases, const Matrix& matrix);

}  // namespace warpcheck
