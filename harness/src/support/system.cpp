#include "support/system.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <limits>
#include <random>
#include <sstream>

#include "support/files.hpp"
#include "support/text.hpp"
#include "support/timestamp.hpp"

namespace warpcheck {

std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::filesystem::path home_folder() { return environment_variable("HOME").value_or("/"); }

std::string host_name() {
  if (const auto name = environment_variable("WARPCHECK_HOST")) return *name;
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

unsigned cores_of_quota(const std::filesystem::path& cgroups, std::string_view memberships) {
  double cores = std::numeric_limits<unsigned>::max();
  for (const std::string& line : split(memberships, '\n')) {
    const std::vector<std::string> fields = split(line, ':');
    if (fields.size() != 3 || !(fields[1].empty() || std::ranges::count(split(fields[1], ','), "cpu") > 0)) continue;
    // A group is held to the quotas of those around it, and a container sees its own as the root.
    for (fs::path group = fs::path(fields[2]).relative_path();; group = group.parent_path()) {
      const auto text_in = [&](const char* file) {
        return try_read_file(cgroups / fields[1] / group / file).value_or("");
      };
      std::istringstream numbers(text_in("cpu.max") + text_in("cpu.cfs_quota_us") + text_in("cpu.cfs_period_us"));
      if (double quota = 0, period = 0; numbers >> quota >> period && quota > 0)
        cores = std::min(cores, quota / period);
      if (group.empty()) break;
    }
  }
  return static_cast<unsigned>(std::ceil(cores));
}

unsigned core_count() {
  static const unsigned count = [] {
    cpu_set_t allowed;
    return std::min<unsigned>(sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1,
                              cores_of_quota("/sys/fs/cgroup", try_read_file("/proc/self/cgroup").value_or("")));
  }();
  return count;
}

void forbid_core_dumps() {
  const rlimit none{};
  setrlimit(RLIMIT_CORE, &none);
}

std::string random_hex(int digits) {
  thread_local std::random_device source;
  std::string text;
  while (std::ssize(text) < digits) text += fmt::format("{:08x}", source());
  return text.substr(0, digits);
}

std::string utc_now() {
  return timestamp_text(std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()));
}

std::string search_path(std::vector<std::string> folders) {
  std::erase(folders, "");
  return join(folders, ":");
}

std::optional<std::filesystem::path> find_program(std::string_view name) {
  const bool has_folder = name.find('/') != std::string_view::npos;
  for (const std::string& folder : split(has_folder ? "." : environment_variable("PATH").value_or(""), ':')) {
    auto candidate = std::filesystem::absolute(std::filesystem::path(folder) / name).lexically_normal();
    if (access(candidate.c_str(), X_OK) == 0 && !std::filesystem::is_directory(candidate)) return candidate;
  }
  return std::nullopt;
}

}  // namespace warpcheck
