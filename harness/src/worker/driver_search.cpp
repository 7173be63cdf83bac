#include "worker/driver_search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "device/cuda_driver.hpp"
#include "model/driver_word.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/system.hpp"
#include "support/version.hpp"

namespace warpcheck {
namespace {

std::vector<fs::path> usual_driver_folders() {
  std::vector<fs::path> folders;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(
           environment_variable("WARPCHECK_DRIVERS").value_or(home_folder() / ".local/share/warpcheck/drivers"),
           absent))
    folders.push_back(entry.path());
  for (const auto& entry : fs::directory_iterator("/usr/local", absent)) {
    if (entry.path().filename().native().starts_with("cuda")) folders.push_back(entry.path() / "compat");
  }
  if (const auto conda = environment_variable("CONDA_PREFIX")) folders.push_back(fs::path(*conda) / "cuda-compat");
  return folders;
}

std::map<std::string, fs::path, VersionLess> drivers_in(const std::vector<fs::path>& folders) {
  std::map<std::string, fs::path, VersionLess> by_release;
  for (const fs::path& folder : folders) by_release.emplace(release_of_library(folder / "libcuda.so.1"), folder);
  by_release.erase("");
  return by_release;
}

}  // namespace

std::vector<std::string> installed_drivers() {
  std::vector<std::string> releases;
  for (const auto& [release, folder] : drivers_in(usual_driver_folders())) releases.push_back(release);
  return releases;
}

DeviceInfo find_driver(const std::string& word, const std::vector<std::string>& configured) {
  if (word == system_driver) return {};
  DeviceInfo driver{.driver_name = word, .driver_folder = word.starts_with('/') ? word : ""};
  if (driver.driver_folder.empty()) {
    std::vector<fs::path> folders = usual_driver_folders();
    std::ranges::copy_if(configured, std::back_inserter(folders),
                         [](const std::string& other) { return other.starts_with('/'); });
    for (const auto& [release, folder] : drivers_in(folders)) {
      if (means_driver(word, "", release)) driver.driver_folder = fs::absolute(folder);
    }
  }
  if (driver.driver_folder.empty()) return driver;

  // The loader would take a missing library from the system's driver, and that one would be tested instead.
  const fs::path folder = driver.driver_folder;
  for (const char* library : {"libcuda.so.1", "libnvidia-ptxjitcompiler.so.1"}) {
    if (!fs::exists(folder / library))
      throw HostError(
          fmt::format("there is no {}; name the folder that holds a driver's forward-compatibility libraries",
                      (folder / library).string()));
  }
  driver.driver = release_of_library(folder / "libcuda.so.1");
  if (driver.driver.empty())
    throw HostError(
        fmt::format("{}/libcuda.so.1 does not tell its release; make it a link to a file such as libcuda.so.595.45.04",
                    folder.string()));
  return driver;
}

}  // namespace warpcheck
