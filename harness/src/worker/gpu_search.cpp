#include "worker/gpu_search.hpp"

#include <utility>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

// Returns the words for CUDA_VISIBLE_DEVICES under which to ask for each GPU alone, or none if one process saw them
// all. One sick GPU can keep the driver from starting, and before driver 570 a process sees only one MIG instance.
std::vector<std::string> gpus_to_ask_alone(const Inventory& together) {
  const auto visible = environment_variable("CUDA_VISIBLE_DEVICES");
  std::vector<std::string> words = visible ? split(*visible, ',') : std::vector<std::string>();
  for (unsigned index = 0; !visible && index < together.installed_gpus; ++index) words.push_back(std::to_string(index));
  const bool hides_instances = visible && contains(*visible, "MIG-") && together.devices.size() < words.size();
  if (words.size() < 2 || (together.fault.empty() && !hides_instances)) words.clear();
  return words;
}

}  // namespace

FoundGpus find_gpus(const DeviceInfo& driver, std::unique_ptr<Worker>& scout) {
  const Inventory together = scout->await_inventory();
  std::vector<std::pair<DeviceInfo, std::unique_ptr<Worker>>> scouts;
  for (const std::string& word : gpus_to_ask_alone(together)) {
    scout.reset();
    DeviceInfo alone = driver;
    alone.id = word;
    alone.index = static_cast<int>(scouts.size());
    scouts.emplace_back(alone, std::make_unique<Worker>(alone));
  }
  FoundGpus found{scout ? together.devices : std::vector<DeviceInfo>(), {}, !together.lacks_driver};
  for (const auto& [alone, worker] : scouts) {
    const Inventory& own = worker->await_inventory();
    found.gpus.push_back(own.devices.empty() ? alone : own.devices[0]);
    found.gpus.back().index = alone.index;
    if (own.devices.empty()) found.faults[alone.index] = own.fault.empty() ? "the driver does not see it" : own.fault;
  }
  if (!together.fault.empty() && found.faults.size() == found.gpus.size()) throw HostError(together.fault);
  return found;
}

}  // namespace warpcheck
