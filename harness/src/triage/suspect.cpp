#include "triage/suspect.hpp"

#include <algorithm>

#include "cpu/execution/cpu_device.hpp"
#include "history/analysis/streaks.hpp"
#include "model/test_id.hpp"
#include "support/text.hpp"
#include "support/version.hpp"

namespace warpcheck {
namespace {

Suspect case_of(const Result& result, const Workload& workload) {
  Suspect suspect{Variant{.instance = *case_behind(result.id(), workload.cases)}, result};
  // The detail of a known failure starts with its entry's `why`. Drop that line, since it is not evidence.
  if (result.status == Status::xfail)
    suspect.result.detail = trim(std::string_view(result.detail).substr(first_line(result.detail).size()));
  return suspect;
}

}  // namespace

std::optional<DeviceInfo> device_like(const Result& result, const std::vector<DeviceInfo>& devices) {
  if (result.device == cpu_device) return host_as_device();
  const auto likeness = [&](const DeviceInfo& device) {
    const bool fits = device.id == result.device || (!device.is_cpu() && device.cc_text() == result.cc);
    return std::tuple(fits, device.driver == result.driver, device.driver_name == result.driver_name,
                      device.id == result.device, device.name == result.device_name);
  };
  const auto best = std::ranges::max_element(devices, {}, likeness);
  return best == devices.end() || !std::get<0>(likeness(*best)) ? std::nullopt : std::optional(*best);
}

std::vector<Result> stored_failures(Laboratory& laboratory, Selection selection) {
  const Workload& workload = laboratory.workload();
  if (!fs::exists(workload.config.database)) return {};
  // The history stores toolkit names and device ids, so translate any paths and GPU indices in the selection.
  if (!selection.toolkits.empty()) {
    selection.toolkits.clear();
    for (const Toolkit& toolkit : workload.matrix.toolkits) selection.toolkits.push_back(toolkit.name);
  }
  if (!selection.devices.empty()) {
    selection.devices.clear();
    for (const DeviceInfo& device : laboratory.chosen_devices()) selection.devices.push_back(device.id);
  }
  selection.excluded_devices.clear();

  const HistoryDatabase database(workload.config.database, HistoryDatabase::Access::read);
  const auto is_chosen = [&](const TestId& id) { return case_behind(id, workload.cases) != nullptr; };
  const LaneHistory history(database, {.chooses_id = is_chosen, .selection = selection});
  std::vector<Result> failures;
  for (const std::vector<Streak>& cards : lane_streaks(history)) {
    for (const Streak& streak : cards) {
      const std::optional<RunIndex> run = std::max(streak.last_checked, streak.verdict_run);
      if (!run || !streak.slot->chosen) continue;
      const LaneSample sample = history.sample_at(streak, *run);
      if (is_any_failure(sample.status)) failures.push_back(history.result_of(sample));
    }
  }
  std::ranges::stable_sort(failures, [](const Result& a, const Result& b) {
    return a.started != b.started ? a.started > b.started : compare_versions(a.toolkit_version, b.toolkit_version) > 0;
  });
  // Put known failures last, since the user more likely means a new failure.
  std::ranges::stable_partition(failures, [](const Result& result) { return result.status != Status::xfail; });
  return failures;
}

std::optional<Suspect> suspect_from(const Result& result, Laboratory& laboratory) {
  const Workload& workload = laboratory.workload();
  Suspect suspect = case_of(result, workload);
  if (!result.toolkit.empty()) {
    // A project that brings its own compiler uses that with any toolkit.
    const auto toolkit = result.toolkit.starts_with(own_toolkit_prefix)
                             ? workload.matrix.toolkits.begin()
                             : std::ranges::find(workload.matrix.toolkits, result.toolkit, &Toolkit::name);
    if (toolkit == workload.matrix.toolkits.end()) return std::nullopt;
    if (!suspect.lane.instance.needs_build()) {
      suspect.lane.jit().toolkit = &*toolkit;
    } else if (result.arch.empty()) {
      return std::nullopt;  // The case had no build then.
    } else {
      suspect.lane.toolkit = &*toolkit;
      suspect.lane.target = parse_target(result.arch);
    }
  }
  if (result.device.empty() || (result.cause == Cause::build && result.device != cpu_device)) return suspect;
  suspect.lane.device = device_like(result, laboratory.chosen_devices());
  if (!suspect.lane.device && !std::ranges::all_of(laboratory.devices(), &DeviceInfo::is_cpu)) return std::nullopt;
  return suspect;
}

Suspect stand_in_for(const Result& result, Laboratory& laboratory) {
  const Matrix& matrix = laboratory.workload().matrix;
  Suspect suspect = case_of(result, laboratory.workload());
  if (suspect.lane.instance.is_external()) return suspect;
  const auto own = std::ranges::find(matrix.toolkits, result.toolkit, &Toolkit::name);
  suspect.lane.toolkit = own != matrix.toolkits.end() ? &*own : &matrix.toolkits.back();
  suspect.lane.target =
      result.arch.empty() ? targets_of(suspect.lane.instance, matrix).at(0) : parse_target(result.arch);
  return suspect;
}

std::optional<Suspect> first_suspect(const std::vector<Result>& results, Laboratory& laboratory) {
  for (const Result& result : results) {
    if (!is_any_failure(result.status) || !case_behind(result.id(), laboratory.workload().cases)) continue;
    if (auto suspect = suspect_from(result, laboratory)) return suspect;
  }
  return std::nullopt;
}

}  // namespace warpcheck
