#include "lifecycle/tally.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace warpcheck {

void Tally::add(const Result& result) {
  ++counts_[result.status];
  DeviceCounts& device = by_device_[result.device];
  if (device.all++ == 0) device.host = result.host;
  if (result.cause == Cause::requirement) ++device.ruled_out;
  if (result.status != Status::built && result.status != Status::skip && result.status != Status::error)
    ++device.verdicts;
}

std::vector<std::string> Tally::gaps(const RunPart& part) const {
  std::vector<std::string> gaps;
  // A run of build-only cases has no work for any GPU.
  const bool gpus_had_work = counts_[Status::built] > 0 ||
                             std::ranges::any_of(by_device_, [](const auto& entry) { return !entry.first.empty(); });
  int gpus = 0;
  for (const DeviceInfo& device : part.devices) {
    if (device.id == cpu_device) continue;
    ++gpus;
    const DeviceCounts own = by_device_.contains(device.id) ? by_device_.at(device.id) : DeviceCounts();
    if (gpus_had_work && own.verdicts == 0 && (own.all == 0 || own.ruled_out < own.all)) {
      gaps.push_back(
          fmt::format("{} ({}, compute capability {}) could run nothing", device.id, device.name, device.cc_text()));
    }
  }
  for (const auto& [host, wanted] : part.pool) {
    const auto is_its_gpu = [&, &name = host](const auto& entry) {
      return !entry.first.empty() && entry.first != cpu_device && entry.second.host == name &&
             entry.second.verdicts > 0;
    };
    const auto brought =
        std::max<std::ptrdiff_t>(host == part.host ? gpus : 0, std::ranges::count_if(by_device_, is_its_gpu));
    if (brought < wanted)
      gaps.push_back(fmt::format("`pool` asks {} for {}, and it brought {}", host, counted(wanted, "GPU"), brought));
  }
  const bool any_verdict = std::ranges::any_of(by_device_, [](const auto& entry) { return entry.second.verdicts > 0; });
  if (!any_verdict && (part.command != "build" || counts_[Status::built] == 0))
    gaps.emplace_back("nothing could be checked");
  return gaps;
}

}  // namespace warpcheck
