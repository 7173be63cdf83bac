#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpcheck {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

inline Clock::time_point deadline_after(Seconds wait) {
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(wait);
}

// Returns nullopt if the variable is unset or empty.
std::optional<std::string> environment_variable(const char* name);
std::filesystem::path home_folder();
// Returns $WARPCHECK_HOST, or else the system's host name. Containers and schedulers may need the override.
std::string host_name();
// Returns the number of cores that this process may use.
unsigned core_count();
// Returns the cores that a container's quota amounts to, given the text of /proc/self/cgroup.
unsigned cores_of_quota(const std::filesystem::path& cgroups, std::string_view memberships);
// For a process that runs users' code, whose crashes are results.
void forbid_core_dumps();
std::string random_hex(int digits);
// Returns the current time in the form "2026-03-01T02:00:00Z".
std::string utc_now();
// Joins the folders as PATH lists them. An empty one is left out, since it would stand for the working folder.
std::string search_path(std::vector<std::string> folders);
// Searches PATH, unless the name has a slash.
std::optional<std::filesystem::path> find_program(std::string_view name);

}  // namespace warpcheck
