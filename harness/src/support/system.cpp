#include "support/system.hpp"

#include <fmt/chrono.h>
#include <sched.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <ctime>
#include <random>

#include "support/text.hpp"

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

unsigned core_count() {
  static const unsigned count = [] {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  }();
  return count;
}

std::string random_hex(int digits) {
  thread_local std::random_device source;
  std::string text;
  while (std::ssize(text) < digits) text += fmt::format("{:08x}", source());
  return text.substr(0, digits);
}

std::string utc_now() { return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr))); }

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
