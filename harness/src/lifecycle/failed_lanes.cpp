#include "lifecycle/failed_lanes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace warpcheck {
namespace {

bool has_device(const Matrix& matrix, const std::string& id) {
  return std::ranges::count(matrix.devices, id, &DeviceInfo::id) > 0;
}

std::vector<Lane> lanes_that_repeat(const Result& failure, const Case& instance, const Matrix& matrix) {
  std::vector<Lane> lanes;
  if (failure.device == cpu_device) {
    if (auto lane = cpu_lane_of(instance, matrix.devices, !matrix.toolkits.empty())) lanes.push_back(std::move(*lane));
    return lanes;
  }
  const auto toolkit = std::ranges::find(matrix.toolkits, failure.toolkit, &Toolkit::name);
  const std::vector<Target> targets = targets_of(instance, matrix);
  const auto target = std::ranges::find(targets, failure.arch, &Target::text);
  if (toolkit == matrix.toolkits.end() || target == targets.end()) return lanes;

  lanes = lanes_of(instance, *toolkit, *target, matrix.devices);
  if (failure.device.empty()) return lanes;
  const bool is_elsewhere = failure.host != host_name() && !has_device(matrix, failure.device);
  std::erase_if(lanes, [&](const Lane& lane) {
    return is_elsewhere ? lane.device == nullptr : lane.result.device != failure.device;
  });
  return lanes;
}

}  // namespace

FailedLanes::FailedLanes(const EarlierRun& earlier, const std::vector<std::string>& wanted, Selection selection)
    : run_(earlier.run.name),
      was_incomplete_(earlier.was_incomplete),
      selection_(std::move(selection)),
      chooses_cases_(!wanted.empty() || !selection_.tags.empty() || !selection_.excluded_tags.empty()) {
  std::ranges::copy_if(earlier.results, std::back_inserter(failures_),
                       [](const Result& result) { return is_failure(result.status); });
}

Selection FailedLanes::selection() const {
  const auto default_to = [&](std::vector<std::string>& words, std::string Result::* field) {
    if (!words.empty()) return;
    std::set<std::string> failed;
    for (const Result& failure : failures_) failed.insert(failure.*field);
    failed.erase("");
    words.assign(failed.begin(), failed.end());
  };
  Selection widened = selection_;
  default_to(widened.toolkits, &Result::toolkit);
  default_to(widened.archs, &Result::arch);
  return widened;
}

void FailedLanes::narrow(Workload& workload) {
  if (was_incomplete_ && !chooses_cases_)
    workload.gaps.push_back(
        fmt::format("run {} is incomplete, which rerunning its failures cannot mend: try --resume", run_));
  workload.named_toolkits = workload.named_targets = {};
  const Matrix& matrix = workload.matrix;
  const LaneFinder finder(workload.cases);
  const bool chooses_devices = !selection_.devices.empty() || !selection_.excluded_devices.empty();
  std::erase_if(failures_, [&](const Result& failure) {
    return (chooses_cases_ && finder.case_of(failure) == nullptr) ||
           (!selection_.toolkits.empty() &&
            std::ranges::count(matrix.toolkits, failure.toolkit, &Toolkit::name) == 0) ||
           (!selection_.archs.empty() && std::ranges::count(matrix.targets, failure.arch, &Target::text) == 0 &&
            std::ranges::count(selection_.archs, "native") == 0) ||
           (chooses_devices && failure.host == host_name() && !matrix.devices.empty() && !failure.device.empty() &&
            !has_device(matrix, failure.device));
  });
  std::set<std::string> failed;
  for (const Result& failure : failures_) {
    if (const Case* instance = finder.case_of(failure)) failed.insert(instance->name);
  }
  std::erase_if(workload.cases, [&](const Case& instance) { return !failed.contains(instance.name); });
}

std::set<LaneKey> FailedLanes::lanes_in(Workload& workload) const {
  const LaneFinder finder(workload.cases);
  std::set<LaneKey> keys;
  std::vector<const Result*> untried;
  for (const Result& failure : failures_) {
    const Case* instance = finder.case_of(failure);
    const auto lanes =
        instance != nullptr ? lanes_that_repeat(failure, *instance, workload.matrix) : std::vector<Lane>();
    for (const Lane& lane : lanes) keys.insert(LaneKey::of(lane.result));
    if (lanes.empty()) untried.push_back(&failure);
  }
  if (!untried.empty()) {
    workload.gaps.push_back(
        fmt::format("{} cannot be rerun here, for want of the case, toolkit or device; the first is {} {}",
                    counted(untried.size(), "failure"), untried[0]->case_name, Slot::of(*untried[0]).text()));
  }
  return keys;
}

}  // namespace warpcheck
