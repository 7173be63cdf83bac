#include "run/device_pool.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/driver_word.hpp"
#include "support/errors.hpp"
#include "worker/driver_search.hpp"
#include "worker/gpu_search.hpp"

namespace warpcheck {
namespace {

std::string about_driver(const std::string& word, const std::string& complaint) {
  return word == system_driver ? complaint : fmt::format("driver {}: {}", word, complaint);
}

// Throws a HostError unless the very driver that was asked for has been loaded.
void assign_driver(const DeviceInfo& driver, FoundGpus& found) {
  std::vector<DeviceInfo>& gpus = found.gpus;
  if (driver.driver_name.empty()) return;
  const auto started =
      std::ranges::find_if(gpus, [&](const DeviceInfo& gpu) { return !found.faults.contains(gpu.index); });
  if (driver.driver_folder.empty() && (started == gpus.end() || !means_driver(driver.driver_name, "", started->driver)))
    throw HostError(
        fmt::format("it is not installed; try `warpcheck-install {}`, or name its folder", driver.driver_name));
  if (started == gpus.end()) throw HostError("it sees no GPU");
  if (!driver.driver_folder.empty() && started->driver != driver.driver)
    throw HostError(
        fmt::format("the loader passed over {}, and took release {}", driver.driver_folder, started->driver));
  for (DeviceInfo& gpu : gpus) {
    gpu.driver_name = driver.driver_name;
    gpu.driver_folder = driver.driver_folder;
  }
}

}  // namespace

DevicePool::DevicePool(const Config& config, const Selection& selection) {
  Selection chosen = selection;
  if (chosen.devices.empty()) chosen.devices = config.devices;
  if (!asks_for_gpus(chosen.devices)) {
    add_devices({}, nullptr, chosen);
    return;
  }

  // All the drivers start at once.
  std::vector<std::pair<DeviceInfo, std::unique_ptr<Worker>>> scouts;
  for (const std::string& word : drivers_chosen(config, selection)) {
    try {
      const DeviceInfo driver = find_driver(word, config.drivers);
      scouts.emplace_back(driver, std::make_unique<Worker>(driver));
    } catch (const HostError& error) {
      choice_.gaps.push_back(about_driver(word, error.what()));
    }
  }
  for (auto& [driver, scout] : scouts) {
    try {
      add_devices(driver, std::move(scout), chosen);
    } catch (const HostError& error) {
      choice_.gaps.push_back(about_driver(word_for_driver(driver.driver_name), error.what()));
    }
  }
}

void DevicePool::add_devices(const DeviceInfo& driver, std::unique_ptr<Worker> scout, const Selection& selection) {
  FoundGpus found = scout ? find_gpus(driver, scout) : FoundGpus();
  assign_driver(driver, found);
  const DeviceChoice own = choose_devices(found.gpus, selection.devices, selection.excluded_devices);
  choice_.fell_back_to_cpu |= own.fell_back_to_cpu;
  for (const std::string& gap : own.gaps) {
    if (std::ranges::count(choice_.gaps, gap) == 0) choice_.gaps.push_back(gap);
  }
  for (const DeviceInfo& device : own.devices) {
    if (device.is_cpu() && std::ranges::any_of(choice_.devices, &DeviceInfo::is_cpu)) continue;
    if (!device.is_cpu() && found.faults.contains(device.index)) {
      choice_.gaps.push_back(
          about_driver(word_for_driver(driver.driver_name),
                       fmt::format("GPU {} is left out: {}", device.index, found.faults.at(device.index))));
      continue;
    }
    choice_.devices.push_back(device);
    const auto sibling =
        std::ranges::find(stations_, device.id, [](const Station& other) { return other.device().id; });
    // The worker that listed the GPUs is reused for the first, since starting the driver again would double the wait.
    stations_.emplace_back(device, device.is_cpu() ? nullptr : std::exchange(scout, nullptr),
                           sibling == stations_.end() ? nullptr : &*sibling);
  }
}

std::vector<std::string> drivers_chosen(const Config& config, const Selection& selection) {
  std::vector<std::string> words;
  for (const std::string& text : selection.drivers.empty() ? config.drivers : selection.drivers) {
    std::string word = driver_word(text, text);
    if (std::ranges::count(words, word) == 0) words.push_back(std::move(word));
  }
  return words;
}

}  // namespace warpcheck
