#include "hunt/sites.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/compatibility.hpp"
#include "model/lane_key.hpp"
#include "support/version.hpp"

namespace warpcheck {
namespace {

// Only code for sm_90a may hold wgmma, and it runs on no other architecture.
Target target_for_tensor_kernels(Target target, const DeviceInfo* gpu) {
  if (target.archs.size() == 1 && target.archs[0].number == 90 && (gpu == nullptr || gpu->cc == 90))
    target.archs[0].suffix = 'a';
  return target;
}

Site site_for(const Lane& lane, const Toolkit& toolkit, const Target& target, KernelRunner runner) {
  runner.toolkit = &toolkit;
  runner.target = target;
  runner.gpu = lane.device;
  Site site{lane.result, runner, runner};
  site.tensor.target = target_for_tensor_kernels(target, lane.device);
  const std::vector<Arch>& archs = site.tensor.target.archs;
  const int cc = std::ranges::min(archs_of(target, toolkit), {}, &Arch::number).number;
  site.features = {.cc = cc,
                   .has_wgmma = cc == 90 && archs.size() == 1 && archs[0].suffix == 'a',
                   .has_fp8_mma = cc >= 89 && compare_versions(toolkit.version, "12.4") >= 0};
  return site;
}

std::string obstacle_in(const Lane& lane, const Site& site, const Matrix& matrix, Generators generators) {
  if (lane.skip) return lane.skip->detail;
  if (generators == Generators::tensor && site.features.cc < tensor::least_cc)
    return "tensor kernels need sm_80 or later";
  if (lane.device == nullptr)
    return std::ranges::all_of(matrix.devices, &DeviceInfo::is_cpu) ? "" : "no chosen GPU runs it";
  const Toolkit& toolkit = *site.scalar.toolkit;
  const Arch arch = arch_to_load(archs_of(site.scalar.target, toolkit), lane.device->cc).value();
  return driver_shortfall(toolkit.version, arch.form, "", *lane.device);
}

}  // namespace

std::vector<Site> choose_sites(const Matrix& matrix, Generators generators, const KernelRunner& common,
                               std::vector<std::string>& dropped) {
  const Case any{.launches = {{}}};
  std::vector<Site> sites;
  for (const Toolkit& toolkit : matrix.toolkits) {
    for (const Target& target : targets_of({}, matrix)) {
      for (const Lane& lane : lanes_of(any, toolkit, target, matrix.devices)) {
        Site site = site_for(lane, toolkit, target, common);
        if (const std::string obstacle = obstacle_in(lane, site, matrix, generators); !obstacle.empty()) {
          dropped.push_back(fmt::format("Leaving out {}: {}", Slot::of(lane.result).text(), obstacle));
          continue;
        }
        if (generators == Generators::both && site.features.cc < tensor::least_cc)
          dropped.push_back(fmt::format("Leaving out tensor kernels for {}: they need sm_80 or later", target.text()));
        sites.push_back(std::move(site));
      }
    }
  }
  return sites;
}

std::vector<std::string> unreached_in(const Matrix& matrix, bool names_toolkits, const std::vector<Site>& sites) {
  std::vector<std::string> gaps;
  const auto require = [&](const std::string& what, const auto& is_meant) {
    if (std::ranges::none_of(sites, [&](const Site& site) { return site.is_reached && is_meant(site); }))
      gaps.push_back("the hunt has tried no kernel with " + what);
  };
  for (const Toolkit& toolkit : matrix.toolkits) {
    const auto has_it = [&](const Site& site) { return site.scalar.toolkit == &toolkit; };
    if (names_toolkits || std::ranges::any_of(sites, has_it)) require("toolkit " + toolkit.name, has_it);
  }
  for (const Target& target : targets_of({}, matrix))
    require(target.text(), [&](const Site& site) { return site.scalar.target == target; });
  for (const DeviceInfo& gpu : matrix.devices) {
    if (!gpu.is_cpu())
      require(fmt::format("{} under driver {}", gpu.id, gpu.driver),
              [&](const Site& site) { return site.scalar.gpu == &gpu; });
  }
  return gaps;
}

}  // namespace warpcheck
