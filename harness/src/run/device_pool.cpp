#include "run/device_pool.hpp"

#include <utility>

namespace warpcheck {

DevicePool::DevicePool(const std::vector<std::string>& wanted, const std::vector<std::string>& excluded) {
  // The worker that lists the GPUs is reused for the first GPU, since starting the driver again would double the wait.
  std::unique_ptr<Worker> scout = asks_for_gpus(wanted) ? std::make_unique<Worker>(DeviceKind::gpu) : nullptr;
  try {
    choice_ = choose_devices(scout ? scout->await_inventory() : std::vector<DeviceInfo>(), wanted, excluded);
  } catch (const HostError& error) {
    choice_.gaps.emplace_back(error.what());
  }
  for (const DeviceInfo& device : choice_.devices)
    stations_.emplace_back(device, device.is_cpu() ? nullptr : std::exchange(scout, nullptr));
}

}  // namespace warpcheck
