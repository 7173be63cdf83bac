#pragma once

#include <compare>
#include <string>
#include <vector>

#include "model/device_info.hpp"
#include "model/result.hpp"

namespace warpcheck {

// One point of the matrix. An axis that does not apply is empty.
struct Slot {
  std::string toolkit;
  std::string arch;
  std::string device;
  std::string driver_name;  // empty for the system's driver, so that its lanes outlive an upgrade

  static Slot of(const Result& result) { return {result.toolkit, result.arch, result.device, result.driver_name}; }
  // Returns the values of the axes that are not empty.
  std::vector<std::string> words() const;
  // "12.6 sm_90 GPU-1a2b… driver-595"
  std::string text() const;
  // Returns the slot that identifies this slot's build, which does not depend on the device.
  Slot without_device() const { return {toolkit, arch}; }
  // Returns the slot with only its device and driver.
  Slot place() const { return {.device = device, .driver_name = driver_name}; }
  bool is_on(const DeviceInfo& other) const { return device == other.id && driver_name == other.driver_name; }
  bool is_on_any(const std::vector<DeviceInfo>& devices) const;
  auto operator<=>(const Slot&) const = default;
};

// Identifies a lane, and so one result within a run.
struct LaneKey {
  std::string case_name;
  Slot slot;

  static LaneKey of(const Result& result) { return {result.case_name, Slot::of(result)}; }
  std::string text() const { return case_name + " " + slot.text(); }
  auto operator<=>(const LaneKey&) const = default;
};

// Returns what the history knows a device by, so that any card of a model continues the lanes of the others.
inline const std::string& model_of(const std::string& device, const std::string& name) {
  return name.empty() || device.empty() || device == cpu_device ? device : name;
}

// Fills in the fields of a result that describe its device.
void place_on(const DeviceInfo& device, Result& result);
// Keeps the fields that describe the lane, and drops those of the run and the verdict.
Result lane_fields_of(const Result& result);

}  // namespace warpcheck
