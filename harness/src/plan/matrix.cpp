#include "plan/matrix.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "model/compatibility.hpp"
#include "model/lane_key.hpp"
#include "reference/formula.hpp"
#include "support/text.hpp"
#include "toolchain/external/project_steps.hpp"
#include "toolchain/kernel_build.hpp"

namespace warpcheck {
namespace {

Lane lane_on(const DeviceInfo& device, Result result) {
  place_on(device, result);
  return {std::move(result), &device, {}};
}

std::optional<Verdict> skip_for_requirement(const Case& instance, const Result& lane,
                                            const std::vector<std::string>& libraries) {
  std::string reason = unmet_requirement(instance.requirement, {lane, libraries});
  if (reason.empty()) return std::nullopt;
  return Verdict::skipped(Cause::requirement, std::move(reason));
}

std::optional<Verdict> skip_for_unknown_arch(const Toolkit& toolkit, const Target& target) {
  for (const Arch& arch : target.archs) {
    if (std::ranges::count(toolkit.archs, arch.text()) > 0) continue;
    return Verdict::skipped(Cause::unsupported_arch,
                            fmt::format("toolkit {} does not know {}", toolkit.name, arch.text()));
  }
  return std::nullopt;
}

std::optional<Verdict> skip_on_cpu(const Case& instance) {
  const auto needs_gpu = [](const char* why) { return Verdict::skipped(Cause::needs_gpu, why); };
  if (instance.is_build_only()) return Verdict::skipped(Cause::requirement, "a build-only case needs a CUDA toolkit");
  if (instance.program) return needs_gpu("a program needs a real GPU");
  if (instance.expect_error) return needs_gpu("only a real driver gives a CUDA error");
  if (uses_cuda_arch(instance)) return needs_gpu("its reference uses cuda_arch");
  const bool has_written_reference = std::ranges::any_of(instance.data, [](const Datum& datum) {
    return datum.expect.kind == Expectation::Kind::values || datum.expect.kind == Expectation::Kind::check;
  });
  if (needs_cpu_run(instance) && !has_written_reference) {
    return Verdict::skipped(Cause::self_reference,
                            "its only reference is this same run on the CPU; add 'expr' or 'code' under 'expect'");
  }
  return std::nullopt;
}

// Makes one lane of as many GPUs as the program asks for. Each GPU is in some lane, so the last may borrow from the
// first.
std::vector<Lane> with_partners(const Case& instance, std::vector<Lane> lanes) {
  const unsigned asked = instance.program ? instance.program->gpus : 1;
  if (asked == 1 && instance.requirement.gpus <= 1) return lanes;
  std::vector<Lane> joined;
  std::map<std::string, std::vector<Lane>> by_driver;
  for (Lane& lane : lanes) {
    const bool runs = !lane.skip && lane.device != nullptr && !lane.device->is_cpu();
    (runs ? by_driver[lane.device->driver_name] : joined).push_back(std::move(lane));
  }
  for (auto& [driver, own] : by_driver) {
    std::ranges::stable_sort(own, {}, [](const Lane& lane) { return lane.device->name; });
    const std::size_t count = asked == 0 ? own.size() : asked;
    const bool are_enough = own.size() >= std::max<std::size_t>(count, instance.requirement.gpus);
    for (std::size_t first = 0; first < own.size(); first += are_enough ? count : 1) {
      Lane& lane = joined.emplace_back(own[first]);
      if (own.size() < instance.requirement.gpus) {
        lane.skip = Verdict::skipped(Cause::requirement, fmt::format("requires {} GPUs; this is a host with {}",
                                                                     instance.requirement.gpus, own.size()));
      } else if (!are_enough) {
        lane.skip = Verdict::unknown(Cause::host, fmt::format("it needs {0} GPUs, and {1} here can run it; write "
                                                              "`requires: {{gpus: {0}}}` if such a host may skip it",
                                                              count, own.size()));
      }
      for (std::size_t n = 1; are_enough && n < count; ++n) {
        lane.partners.push_back(own[(first + n) % own.size()].device);
        lane.result.gpus += (n == 1 ? lane.device->id : "") + "," + lane.partners.back()->id;
      }
    }
  }
  return joined;
}

// Of code that the driver compiles, only a worker learns the registers, and nobody the spills.
bool checks_limits(const Case& instance, const std::vector<Arch>& archs, const DeviceInfo* gpu) {
  if (gpu == nullptr) return std::ranges::count(archs, Arch::Form::machine_code, &Arch::form) > 0;
  return arch_to_load(archs, gpu->cc).value_or(archs.at(0)).form == Arch::Form::machine_code ||
         (instance.is_kernel_case() && !instance.limits.spill_bytes);
}

}  // namespace

std::vector<Target> targets_of(const Case& instance, const Matrix& matrix) {
  std::vector<Target> targets;
  const auto add = [&](const Target& target) {
    if (std::ranges::count(targets, target) == 0) targets.push_back(target);
  };
  for (const Target& target : instance.archs.empty() ? matrix.targets : instance.archs) {
    if (target.kind != Target::Kind::native) {
      add(target);
    } else if (std::ranges::all_of(matrix.devices, &DeviceInfo::is_cpu)) {
      add({Target::Kind::toolkit_default, {}});
    } else {
      for (const DeviceInfo& device : matrix.devices) {
        if (!device.is_cpu()) add({Target::Kind::listed, {{Arch::Form::machine_code, device.cc}}});
      }
    }
  }
  return targets;
}

std::vector<Build> plan_builds(const std::vector<Case>& cases, const Matrix& matrix) {
  std::vector<Build> builds;
  std::map<std::tuple<Digest, std::string, bool>, std::size_t> first_build;
  for (const Case& instance : cases) {
    if (!instance.needs_build()) continue;
    const Digest code =
        instance.is_external()
            ? external_build_key(instance)
            : Hasher()
                  .add(kernel_build_key(instance))
                  .add(instance.program ? 1 + (instance.program->reports == Program::Reports::benchmark) : 0)
                  .digest();
    for (const Target& target : targets_of(instance, matrix)) {
      const bool is_named = !instance.is_external() ||
                            std::ranges::count(instance.archs.empty() ? matrix.targets : instance.archs, target) > 0;
      const auto [first, is_new] = first_build.try_emplace({code, target.text(), is_named}, builds.size());
      for (std::size_t n = 0; n < matrix.toolkits.size(); ++n) {
        if (is_new) builds.push_back({.toolkit = &matrix.toolkits[n], .target = target, .is_target_named = is_named});
        builds[first->second + n].cases.push_back(&instance);
      }
    }
  }

  return builds;
}

std::vector<Lane> lanes_of(const Case& instance, const Toolkit& toolkit, const Target& target,
                           const std::vector<DeviceInfo>& devices) {
  Lane alone{Result{.case_name = instance.name,
                    .case_hash = instance.hash,
                    .toolkit = toolkit.name,
                    .toolkit_version = toolkit.version,
                    .arch = target.text()}};
  alone.skip = skip_for_requirement(instance, alone.result, toolkit.libraries);
  if (toolkit.stands_in() && !instance.is_external())
    alone.skip = Verdict::skipped(Cause::requirement, "only a project's own build has the compiler " + toolkit.name);
  if (!alone.skip) alone.skip = skip_for_unknown_arch(toolkit, target);

  std::vector<Lane> lanes;
  for (const DeviceInfo& device : devices) {
    if (alone.skip || instance.is_build_only() || device.is_cpu()) continue;
    if (!tries_regardless(instance) && !arch_to_load(archs_of(target, toolkit), device.cc)) continue;
    Lane& lane = lanes.emplace_back(lane_on(device, alone.result));
    lane.skip = skip_for_requirement(instance, lane.result, toolkit.libraries);
  }
  if (lanes.empty()) lanes.push_back(std::move(alone));
  return with_partners(instance, std::move(lanes));
}

std::optional<Lane> cpu_lane_of(const Case& instance, const std::vector<DeviceInfo>& devices, bool has_toolkit) {
  const auto cpu = std::ranges::find_if(devices, &DeviceInfo::is_cpu);
  if (cpu == devices.end() || (instance.is_build_only() && has_toolkit)) return std::nullopt;
  Lane lane = lane_on(*cpu, {.case_name = instance.name, .case_hash = instance.hash});
  lane.skip = skip_for_requirement(instance, lane.result, {});
  if (!lane.skip) lane.skip = skip_on_cpu(instance);
  return lane;
}

std::vector<Lane> lanes_without_toolkit(const Case& instance, const std::vector<DeviceInfo>& devices,
                                        bool has_toolkit) {
  std::vector<Lane> lanes;
  if (auto lane = cpu_lane_of(instance, devices, has_toolkit)) lanes.push_back(std::move(*lane));
  if (instance.needs_build()) return lanes;

  const Result result{.case_name = instance.name, .case_hash = instance.hash};
  for (const DeviceInfo& device : devices) {
    if (!device.is_cpu()) lanes.push_back(lane_on(device, result));
  }
  if (devices.empty()) lanes.push_back({result});
  for (Lane& lane : lanes) {
    if (!lane.skip) lane.skip = skip_for_requirement(instance, lane.result, {});
  }
  return with_partners(instance, std::move(lanes));
}

std::vector<Lane> jit_lanes_of(const Case& instance, const Toolkit& toolkit, const std::vector<DeviceInfo>& devices) {
  if (instance.needs_build() || !instance.program->jit || toolkit.stands_in()) return {};
  std::vector<Lane> lanes;
  for (const DeviceInfo& gpu : devices) {
    if (gpu.is_cpu()) continue;
    Lane& lane = lanes.emplace_back(lane_on(gpu, {.case_name = instance.name,
                                                  .case_hash = instance.hash,
                                                  .toolkit = toolkit.name,
                                                  .toolkit_version = toolkit.version}));
    lane.skip = skip_for_requirement(instance, lane.result, toolkit.libraries);
    if (!lane.skip)
      lane.skip = skip_for_unknown_arch(toolkit, {Target::Kind::listed, {{Arch::Form::machine_code, gpu.cc}}});
  }
  return with_partners(instance, std::move(lanes));
}

std::vector<std::string> unchecked_limits(const std::vector<Case>& cases, const Matrix& matrix) {
  std::vector<std::string> names;
  for (const Case& instance : cases) {
    if (!instance.limits.registers && !instance.limits.spill_bytes) continue;
    const auto on_cpu = cpu_lane_of(instance, matrix.devices);
    bool runs = on_cpu && !on_cpu->skip;
    bool is_checked = false;
    for (const Toolkit& toolkit : matrix.toolkits) {
      for (const Target& target : targets_of(instance, matrix)) {
        for (const Lane& lane : lanes_of(instance, toolkit, target, matrix.devices)) {
          runs |= !lane.skip;
          is_checked |= !lane.skip && checks_limits(instance, archs_of(target, toolkit), lane.device);
        }
      }
    }
    if (runs && !is_checked) names.push_back(instance.name);
  }
  if (names.empty()) return {};
  return {fmt::format("no lane can check the `limits` of {}; add a target with machine code, such as `--arch sm_90`",
                      shorten(join(names, ", "), 300))};
}

std::string plan_hash(const std::vector<Case>& cases, const Matrix& matrix) {
  Hasher plan;
  for (const Case& instance : cases) {
    plan.add(instance.name).add(instance.hash);
    if (instance.program && !instance.program->chosen_tests.empty()) plan.add(instance.program->chosen_tests);
    if (instance.program && !instance.program->framework_args.empty()) plan.add(instance.program->framework_args);
  }
  for (const Toolkit& toolkit : matrix.toolkits) plan.add(toolkit.name).add(toolkit.version).add(toolkit.flags);
  for (const Target& target : matrix.targets) plan.add(target.text());
  for (const DeviceInfo& device : matrix.devices) plan.add(device.id).add(device.driver + device.driver_name);
  return plan.digest().short_hex();
}

}  // namespace warpcheck
