#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/result.hpp"
#include "support/version.hpp"

namespace warpcheck {

// A condition holds if all its keys hold, and a key holds if any of its values matches. An empty list means that the
// key was not given.
struct Condition {
  std::vector<VersionRange> toolkit;
  std::vector<VersionRange> driver;
  std::vector<VersionRange> cc;
  std::vector<std::string> arch;
  std::vector<std::string> device;
  std::vector<std::string> library;  // the toolkit must have every one of these: "cublas"
  unsigned gpus = 0;                 // the fewest that the host must have; only `requires` has this key
  bool params_hold = true;           // `params` is evaluated when the case is read
};

struct KnownFailure {
  Condition when;
  Cause cause = Cause::mismatch;
  std::string why;
  std::vector<std::string> tests;  // globs on the tests within a program; empty: the whole case
  // These two come from `accept`, which names one test or, with "", the instance as a whole.
  std::optional<std::string> only_test;
  std::string message;  // see failure_pattern()
};

// The facts that a condition is tested against. The fields for anything that the lane lacks, such as a device, are
// empty.
struct Setting {
  const Result& lane;
  const std::vector<std::string>& libraries;
};

// Explains why `requires` rules the lane out, or returns an empty string. Keys about something that the lane lacks,
// such as a device, are ignored.
std::string unmet_requirement(const Condition& condition, const Setting& setting);

// Returns whether a `known` entry's condition covers the lane. A key about something that the lane lacks does not hold.
bool holds(const Condition& condition, const Setting& setting);

}  // namespace warpcheck
