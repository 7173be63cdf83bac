#include "history/store/slot_choice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/device_info.hpp"
#include "model/driver_word.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

bool names_stored_toolkit(const std::string& wanted, const StoredEnvironment& environment) {
  return glob_match(wanted, environment.toolkit) || (environment.toolkit_version + '.').starts_with(wanted + '.');
}

bool names_stored_arch(const std::string& wanted, const StoredSlot& slot, const StoredEnvironment& environment) {
  if (wanted == "native") return slot.arch == native_arch_for(environment.cc);
  return glob_match(wanted, slot.arch);
}

bool names_stored_device(const std::string& wanted, const StoredEnvironment& environment) {
  const std::string& device = environment.device;
  if (!wanted.empty() && wanted.size() < 3 && wanted.find_first_not_of("0123456789") == std::string::npos) {
    throw InputError(fmt::format("'{}': an index means nothing in the history; give the GPU's UUID or name", wanted));
  }
  if (device.empty()) return false;
  if (wanted == "auto") return true;
  if (wanted == "gpu") return device != cpu_device;
  return glob_match(wanted, device) || glob_match(wanted, environment.device_name) ||
         // A UUID may be abbreviated. The length limits keep one device's short id from matching the start of
         // another's.
         (wanted.size() >= 8 && device.size() >= 36 && device.starts_with(wanted));
}

}  // namespace

bool chooses_slot(const Selection& selection, const StoredSlot& slot, const StoredEnvironment& environment) {
  const auto allows = [](const std::vector<std::string>& wanted, const auto& matches) {
    return wanted.empty() || std::ranges::any_of(wanted, matches);
  };
  const auto is_device = [&](const std::string& wanted) { return names_stored_device(wanted, environment); };
  const auto is_driver = [&](const std::string& wanted) {
    return !environment.driver.empty() &&
           means_driver(driver_word(wanted, wanted), environment.driver_name, environment.driver);
  };
  return slot.driver_name == environment.driver_name && allows(selection.drivers, is_driver) &&
         allows(selection.toolkits, [&](const auto& wanted) { return names_stored_toolkit(wanted, environment); }) &&
         allows(selection.archs, [&](const auto& wanted) { return names_stored_arch(wanted, slot, environment); }) &&
         allows(selection.devices, is_device) && std::ranges::none_of(selection.excluded_devices, is_device);
}

}  // namespace warpcheck
