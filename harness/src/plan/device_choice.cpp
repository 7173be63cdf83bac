#include "plan/device_choice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cpu/execution/cpu_device.hpp"
#include "support/text.hpp"
#include "worker/worker.hpp"

namespace warpcheck {
namespace {

bool means_device(const std::string& word, const DeviceInfo& device) {
  if (device.is_cpu()) return word == cpu_device;
  const bool starts_a_uuid = word.size() > 4 && device.id.starts_with(word);
  return word == "auto" || word == "gpu" || word == std::to_string(device.index) || starts_a_uuid ||
         glob_match(word, device.id) || glob_match(word, device.name);
}

std::string missing_device_text(const std::string& word, const std::vector<DeviceInfo>& gpus) {
  if (gpus.empty()) return "a GPU was asked for, but no driver is installed or it sees none";
  std::vector<std::string> known;
  for (const DeviceInfo& gpu : gpus) known.push_back(fmt::format("{} ({})", gpu.index, gpu.name));
  return fmt::format("no GPU matches '{}'; there are {}", word, join(known, ", "));
}

}  // namespace

bool asks_for_gpus(const std::vector<std::string>& wanted) {
  return std::ranges::any_of(wanted, [](const std::string& word) { return word != cpu_device; });
}

DeviceChoice choose_devices(const std::vector<DeviceInfo>& gpus, const std::vector<std::string>& wanted,
                            const std::vector<std::string>& excluded) {
  DeviceChoice choice{.devices = gpus};
  choice.devices.push_back(host_as_device());
  std::vector<std::string> words = wanted;
  for (std::string& word : words) {
    if (word == "auto" && gpus.empty()) {
      word = cpu_device;
      choice.fell_back_to_cpu = true;
    }
    const auto is_meant = [&](const DeviceInfo& device) { return means_device(word, device); };
    if (std::ranges::none_of(choice.devices, is_meant)) choice.gaps.push_back(missing_device_text(word, gpus));
  }
  std::erase_if(choice.devices, [&](const DeviceInfo& device) {
    const auto means_it = [&](const std::string& word) { return means_device(word, device); };
    return std::ranges::none_of(words, means_it) || std::ranges::any_of(excluded, means_it);
  });
  if (choice.devices.empty() && choice.gaps.empty()) choice.gaps.emplace_back("every device is excluded");
  return choice;
}

}  // namespace warpcheck
