#include "bisect/lane_flags.hpp"

#include <fmt/format.h>

#include "gpus/gpu_pool.hpp"
#include "model/driver_word.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "triage/suspect.hpp"

namespace warpcheck {
namespace {

DeviceInfo device_for(const Result& failure, Selection flags, const Config& config) {
  const bool is_named = !flags.devices.empty();
  if (!is_named) flags.devices = {failure.device == cpu_device ? failure.device : "gpu"};
  const DeviceChoice choice = GpuPool(config, flags).choice();
  if (choice.devices.empty()) throw HostError(join(choice.gaps, "\n"));
  if (failure.device == cpu_device) return choice.devices[0];
  const auto alike = device_like(failure, choice.devices);
  if (alike || is_named) return alike.value_or(choice.devices[0]);
  throw HostError(fmt::format("{} failed on {} ({}), and no GPU here is like it; choose one with --device",
                              failure.case_name, failure.device_name, failure.cc));
}

}  // namespace

Selection lane_of(const Result& failure, Selection flags, const Config& config) {
  Selection lane{.toolkits = flags.toolkits.empty() ? std::vector{failure.toolkit} : flags.toolkits,
                 .archs = flags.archs.empty() ? std::vector{failure.arch} : flags.archs};
  if (failure.device.empty()) return lane;
  if (flags.drivers.empty()) flags.drivers = {word_for_driver(failure.driver_name)};
  if (flags.drivers != Config().drivers || config.drivers != Config().drivers) lane.drivers = flags.drivers;
  const DeviceInfo device = device_for(failure, flags, config);
  lane.devices = {device.id};
  // Another kind of GPU may not load the failure's target.
  if (device.id != failure.device && device.cc_text() != failure.cc) lane.archs = flags.archs;
  return lane;
}

std::vector<std::string> flags_of(const Selection& selection) {
  std::vector<std::string> flags;
  for (const auto& [flag, values] : {std::pair{"--toolkit", selection.toolkits},
                                     {"--arch", selection.archs},
                                     {"--device", selection.devices},
                                     {"--exclude-device", selection.excluded_devices},
                                     {"--driver", selection.drivers}}) {
    for (const std::string& value : values) {
      const bool is_path = contains(value, "/") && fs::exists(value);
      if (!value.empty()) flags.insert(flags.end(), {flag, is_path ? fs::absolute(value).native() : value});
    }
  }
  return flags;
}

}  // namespace warpcheck
