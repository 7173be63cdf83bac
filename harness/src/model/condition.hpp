#pragma once

#include <string>
#include <vector>

#include "model/result.hpp"
#include "support/version.hpp"

namespace warpcheck {

// All of its keys must hold, each by any of its values. An empty list is an absent key.
struct Condition {
  std::vector<VersionRange> toolkit;
  std::vector<VersionRange> driver;
  std::vector<VersionRange> cc;
  std::vector<std::string> arch;
  std::vector<std::string> device;
  std::vector<std::string> library;  // the toolkit must have every one of these: "cublas"
  bool params_hold = true;           // `params` is settled when the case is read
};

struct KnownFailure {
  Condition when;
  Cause cause = Cause::mismatch;
  std::string why;
  std::vector<std::string> tests;  // globs on the tests within a program; empty: the whole case
};

// What a condition is asked about. What a lane lacks, such as a device, is empty.
struct Setting {
  const Result& lane;
  const std::vector<std::string>& libraries;
};

// Why `requires` rules the lane out, or nothing. A key about something that the lane lacks does not.
std::string unmet_requirement(const Condition& condition, const Setting& setting);

// Whether a `known` entry covers the lane. A key about something that the lane lacks does not hold.
bool holds(const Condition& condition, const Setting& setting);

}  // namespace warpcheck
