#include "lifecycle/failed_lanes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpus/gpu_pool.hpp"
#include "model/driver_word.hpp"
#include "plan/device_choice.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

bool has_device(const Matrix& matrix, const std::string& id) {
  return std::ranges::count(matrix.devices, id, &DeviceInfo::id) > 0;
}

// Tells a device that the flags leave out from one that they ask for and that has gone.
bool is_device_left_out(const Result& failure, const Selection& selection, const Matrix& matrix) {
  if (failure.device.empty() || failure.host != host_name() || matrix.devices.empty() ||
      has_device(matrix, failure.device))
    return false;
  if (selection.devices.empty()) return !selection.excluded_devices.empty();
  // An index names only a GPU that is present, so an exclusion may mean this one.
  const DeviceInfo gone{.id = failure.device, .name = failure.device_name, .index = -1};
  return !selection.excluded_devices.empty() ||
         std::ranges::count(choose_devices({gone}, selection.devices, {}).devices, gone.id, &DeviceInfo::id) == 0;
}

std::vector<Lane> lanes_that_repeat(const Result& failure, const Case& instance, const Matrix& matrix) {
  const auto toolkit = std::ranges::find(matrix.toolkits, failure.toolkit, &Toolkit::name);
  const std::vector<Target> targets = targets_of(instance, matrix);
  const auto target = std::ranges::find(targets, failure.arch, &Target::text);
  std::vector<Lane> lanes;
  if (failure.toolkit.empty()) {
    lanes = lanes_without_toolkit(instance, matrix.devices, !matrix.toolkits.empty());
    std::erase_if(
        lanes, [&](const Lane& lane) { return (lane.result.device == cpu_device) != (failure.device == cpu_device); });
  } else if (toolkit != matrix.toolkits.end() && failure.arch.empty()) {
    lanes = jit_lanes_of(instance, *toolkit, matrix.devices);
  } else if (toolkit != matrix.toolkits.end() && target != targets.end()) {
    lanes = lanes_of(instance, *toolkit, *target, matrix.devices);
  }
  if (failure.device.empty()) return lanes;
  const bool is_elsewhere = failure.host != host_name() && !has_device(matrix, failure.device);
  std::erase_if(lanes, [&](const Lane& lane) {
    return lane.result.driver_name != failure.driver_name ||
           (is_elsewhere ? lane.device == nullptr : lane.result.device != failure.device);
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
                       [](const Result& result) { return is_unexpected_failure(result.status); });
  std::ranges::copy_if(earlier.results, std::back_inserter(errors_),
                       [](const Result& result) { return result.status == Status::error; });
  for (const RunPart& part : earlier.parts) {
    if (!part.sanitizer_tool.empty()) sanitizer_tool_ = part.sanitizer_tool;
  }
}

std::string FailedLanes::sanitizer_tool(const std::string& asked) const {
  if (std::ranges::count(failures_, Cause::sanitizer, &Result::cause) == 0) return asked;
  const std::string& tool = sanitizer_tool_.empty() ? asked : sanitizer_tool_;
  if (tool.empty() || (!asked.empty() && asked != tool))
    throw InputError(
        fmt::format("run {} has failures that only --sanitize {} shows", run_, tool.empty() ? "TOOL" : tool));
  return tool;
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
  for (const Result& failure : failures_) {
    if (selection_.drivers.empty() && !failure.device.empty())
      widened.drivers.push_back(word_for_driver(failure.driver_name));
  }
  return widened;
}

void FailedLanes::narrow(Workload& workload) {
  const CaseFinder finder(workload.cases);
  const auto is_chosen = [&](const Result& result) {
    const Case* instance = finder.case_of(result);
    if (instance == nullptr) return !chooses_cases_;
    const std::string_view test = result.test;
    return test.empty() || !instance->program || instance->program->chosen_tests.empty() ||
           any_glob_matches(instance->program->chosen_tests, test);
  };
  if (was_incomplete_ && (!chooses_cases_ || std::ranges::any_of(errors_, is_chosen)))
    workload.gaps.push_back(
        fmt::format("run {} is incomplete, which rerunning its failures cannot mend: try --resume", run_));
  workload.named_toolkits = workload.named_targets = {};
  const Matrix& matrix = workload.matrix;
  const auto drivers = selection_.drivers.empty() ? selection_.drivers : drivers_chosen(workload.config, selection_);
  std::erase_if(failures_, [&](const Result& failure) {
    return !is_chosen(failure) ||
           (!selection_.toolkits.empty() &&
            std::ranges::count(matrix.toolkits, failure.toolkit, &Toolkit::name) == 0) ||
           (!selection_.archs.empty() && std::ranges::count(matrix.targets, failure.arch, &Target::text) == 0 &&
            std::ranges::count(selection_.archs, "native") == 0) ||
           is_device_left_out(failure, selection_, matrix) ||
           (!drivers.empty() && !failure.device.empty() &&
            std::ranges::count(drivers, word_for_driver(failure.driver_name)) == 0);
  });
  std::set<std::string> failed;
  for (const Result& failure : failures_) {
    if (const Case* instance = finder.case_of(failure)) failed.insert(instance->name);
  }
  std::erase_if(workload.cases, [&](const Case& instance) { return !failed.contains(instance.name); });
}

TestsByLane FailedLanes::lanes_in(Workload& workload) const {
  const CaseFinder finder(workload.cases);
  TestsByLane keys;
  std::vector<const Result*> untried;
  for (const Result& failure : failures_) {
    const Case* instance = finder.case_of(failure);
    const auto lanes =
        instance != nullptr ? lanes_that_repeat(failure, *instance, workload.matrix) : std::vector<Lane>();
    // A module that could not be loaded stands for tests whose names are unknown.
    for (const Lane& lane : lanes)
      keys[LaneKey::of(lane.result)].insert(failure.cause == Cause::build ? "" : failure.test);
    if (lanes.empty()) untried.push_back(&failure);
  }
  if (!untried.empty()) {
    workload.gaps.push_back(
        fmt::format("{} cannot be rerun here, for want of the case, toolkit, device or driver; the first is {} {}",
                    counted(untried.size(), "failure"), untried[0]->case_name, Slot::of(*untried[0]).text()));
  }
  return keys;
}

}  // namespace warpcheck
