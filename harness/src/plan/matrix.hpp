#pragma once

#include <optional>
#include <vector>

#include "model/case.hpp"
#include "model/device_info.hpp"
#include "model/toolkit.hpp"

namespace warpcheck {

struct Matrix {
  std::vector<Toolkit> toolkits;
  std::vector<Target> targets;
  std::vector<DeviceInfo> devices;
};

// One toolkit and target on the cases that share their code.
struct Build {
  const Toolkit* toolkit = nullptr;
  Target target;
  std::vector<const Case*> cases;
  unsigned threads = 1;  // files of a program that may compile at once
};

// One result that a run owes.
struct Lane {
  Result result;  // with the case, toolkit, target and device filled in
  const DeviceInfo* device = nullptr;
  std::optional<Verdict> skip;  // where that is known before building
};

// A case's targets, each once, with `native` resolved.
std::vector<Target> targets_of(const Case& instance, const Matrix& matrix);

// In the order of the cases; programs come last, since each needs its GPU to itself.
std::vector<Build> plan_builds(const std::vector<Case>& cases, const Matrix& matrix);

// One for each GPU that would run this build of the case, or else one with no device.
std::vector<Lane> lanes_of(const Case& instance, const Toolkit& toolkit, const Target& target,
                           const std::vector<DeviceInfo>& devices);

// Its one result on the device `cpu`. A build-only case has none, unless no toolkit is there to give it one.
std::optional<Lane> cpu_lane_of(const Case& instance, const std::vector<DeviceInfo>& devices, bool has_toolkit = true);

// Whether each GPU tries the build, fit or not, so that the driver's answer counts.
inline bool tries_regardless(const Case& instance) {
  return instance.incompatible == Incompatible::fail || instance.expect_error;
}

// Equal for runs that owe the same lanes of the same cases.
std::string plan_hash(const std::vector<Case>& cases, const Matrix& matrix);

}  // namespace warpcheck
