#include "model/compatibility.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "model/cuda_error.hpp"
#include "support/version.hpp"

namespace warpcheck {
namespace {

struct Release {
  std::string_view cuda;
  std::string_view ptx;
  int driver = 0;  // 0 if its number is not known
};

// CUDA, PTX and driver versions follow no common pattern. An unlisted release is judged by its CUDA version alone.
constexpr auto releases = std::to_array<Release>(
    {{"11.0", "7.0", 450}, {"11.1", "7.1", 455}, {"11.2", "7.2", 460}, {"11.3", "7.3", 465}, {"11.4", "7.4", 470},
     {"11.5", "7.5", 495}, {"11.6", "7.6", 510}, {"11.7", "7.7", 515}, {"11.8", "7.8", 520}, {"12.0", "8.0", 525},
     {"12.1", "8.1", 530}, {"12.2", "8.2", 535}, {"12.3", "8.3", 545}, {"12.4", "8.4", 550}, {"12.5", "8.5", 555},
     {"12.6", "8.5", 560}, {"12.7", "8.6", 565}, {"12.8", "8.7", 570}, {"12.9", "8.8", 575}, {"13.0", "9.0", 580},
     {"13.1", "9.1", 590}, {"13.2", "9.2", 595}, {"13.3", "9.3", 610}, {"13.4", "9.4"},      {"13.5", "9.5"}});

// Returns the CUDA version of the oldest driver that can compile this version of PTX.
std::string cuda_for_ptx(const std::string& toolkit, std::string_view ptx) {
  const auto own = std::ranges::find(releases, toolkit, &Release::cuda);
  if (ptx.empty() && own != releases.end()) ptx = own->ptx;
  const auto first =
      std::ranges::find_if(releases, [&](const Release& release) { return compare_versions(release.ptx, ptx) >= 0; });
  return ptx.empty() || first == releases.end() ? toolkit : std::string(first->cuda);
}

std::string driver_for(const std::string& cuda) {
  const auto release = std::ranges::find(releases, cuda, &Release::cuda);
  return release != releases.end() && release->driver != 0 ? fmt::format("driver {}", release->driver)
                                                           : "a driver for CUDA " + cuda;
}

}  // namespace

bool loads_on(const Arch& arch, int cc) {
  // Machine code does not travel between a Tegra and any other GPU.
  const auto is_tegra = [](int number) { return std::ranges::count(std::array{53, 62, 72, 87, 101}, number) > 0; };
  if (arch.suffix == 'a' || (arch.form == Arch::Form::machine_code && (is_tegra(arch.number) || is_tegra(cc))))
    return cc == arch.number;
  const bool same_major = cc / 10 == arch.number / 10;
  return cc >= arch.number && (same_major || (arch.form == Arch::Form::ptx && arch.suffix != 'f'));
}

std::optional<Arch> arch_to_load(const std::vector<Arch>& archs, int cc) {
  const auto rank = [](const Arch& arch) {
    return std::tuple(arch.form == Arch::Form::machine_code, arch.number, arch.suffix == 'a');
  };
  std::optional<Arch> best;
  for (const Arch& arch : archs) {
    if (loads_on(arch, cc) && (!best || rank(arch) > rank(*best))) best = arch;
  }
  return best;
}

std::string driver_shortfall(const std::string& toolkit_version, Arch::Form form, const std::string& ptx_version,
                             const DeviceInfo& device) {
  const std::string toolkit = version_prefix(toolkit_version, 2);
  const std::string first_of_major = version_prefix(toolkit, 1) + ".0";
  const std::string supported = device.cuda_version_text();
  const std::string needed = form == Arch::Form::ptx ? cuda_for_ptx(toolkit, ptx_version) : first_of_major;
  if (compare_versions(supported, needed) >= 0) return {};
  const bool machine_code_would_do = compare_versions(supported, first_of_major) >= 0;
  return fmt::format("{} from toolkit {} needs {} or later, this is {}{}", form == Arch::Form::ptx ? "PTX" : "code",
                     toolkit, driver_for(needed), device.driver.empty() ? "one for CUDA " + supported : device.driver,
                     machine_code_would_do ? fmt::format("; build for sm_{}", device.cc) : "");
}

std::string explain_cuda_error(int code, const std::string& toolkit_version, const std::vector<Arch>& archs,
                               const DeviceInfo& device) {
  std::string meaning;
  if (code == cuda_error::unsupported_ptx_version) {
    meaning = driver_shortfall(toolkit_version, Arch::Form::ptx, "", device);
  } else if (!archs.empty() && !arch_to_load(archs, device.cc) &&
             (code == cuda_error::no_binary_for_gpu || code == cuda_error::invalid_ptx)) {
    meaning = fmt::format("code for {} does not load on compute capability {}; build for sm_{}",
                          Target{Target::Kind::listed, archs}.text(), device.cc_text(), device.cc);
  }
  if (meaning.empty()) meaning = cuda_error_meaning(code);
  return meaning.empty() ? cuda_error_name(code) : cuda_error_name(code) + ": " + meaning;
}

}  // namespace warpcheck
