#include "model/acceptance.hpp"

namespace warpcheck {

Condition Acceptance::condition() const {
  const auto& [toolkit, arch, driver, device] = where;
  Condition when;
  if (!toolkit.empty()) when.toolkit.emplace_back(toolkit);
  if (!arch.empty()) when.arch = {arch};
  if (!driver.empty()) when.driver.emplace_back(driver);
  if (!device.empty()) when.device = {device};
  return when;
}

}  // namespace warpcheck
