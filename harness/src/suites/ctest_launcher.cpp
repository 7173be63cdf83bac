#include "suites/ctest_launcher.hpp"

#include <cereal/types/set.hpp>
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <ranges>
#include <thread>

#include "suites/ctest_resources.hpp"
#include "support/archive.hpp"
#include "support/text.hpp"

namespace warpcheck {

WARPCHECK_ARCHIVED(LaunchOrders, folder, gpus, libraries, programs, search_path, sanitizer, sanitizer_tool, unsanitized,
                   staggered)

namespace {

void put_first(const char* variable, const std::string& first) {
  const auto own = environment_variable(variable);
  if (!first.empty() && !own.value_or("").starts_with(first))
    setenv(variable, search_path({first, own.value_or("")}).c_str(), 1);
}

// rapids-cmake's script copies an id into CUDA_VISIBLE_DEVICES, where a number would count among all the host's GPUs.
void name_allotted_gpus(const std::vector<std::string>& gpus) {
  for (int group = 0;; ++group) {
    const std::string variable = fmt::format("CTEST_RESOURCE_GROUP_{}_GPUS", group);
    auto allotted = environment_variable(variable.c_str());
    if (!allotted) return;
    for (std::size_t n = 0; n < gpus.size(); ++n)
      allotted = replace_all(*allotted, fmt::format("id:{},", n), fmt::format("id:{},", gpus[n]));
    setenv(variable.c_str(), allotted->c_str(), 1);
  }
}

// As ctest does, this looks in the test's folder first, and takes no notice of the test's own PATH.
std::string program_named(const std::string& name, const std::string& search_path) {
  for (const std::string& folder : split(".:" + search_path, ':')) {
    if (const auto found = find_program((fs::path(folder) / name).native())) return *found;
  }
  return "./" + name;
}

// Alike tests that start together stay in step, and then the driver is either swamped or idle.
void wait_for_turn(const LaunchOrders& orders) {
  const FileDescriptor starts = open_file(fs::path(orders.folder) / "starts", O_RDWR | O_CREAT | O_APPEND);
  Clock::time_point first = Clock::now();
  write_all(starts.get(), {reinterpret_cast<const char*>(&first), sizeof first}, "the list of starts");
  const std::size_t earlier = lseek(starts.get(), 0, SEEK_CUR) / sizeof first - 1;
  // Turns count from the first start, so that a test that has waited for a lock need not wait again.
  if (earlier < orders.staggered && pread(starts.get(), &first, sizeof first, 0) == sizeof first)
    std::this_thread::sleep_until(first + earlier * Seconds(seconds_a_context));
}

}  // namespace

fs::path LaunchOrders::write() const {
  write_file(fs::path(folder) / "orders", archived(*this));
  return fs::path(folder) / "orders";
}

fs::path LaunchOrders::driver_log(std::string_view test) const { return fs::path(folder) / digest_of(test).hex(); }
fs::path LaunchOrders::sanitizer_log(std::string_view test) const { return driver_log(test).concat(".sanitizer"); }
fs::path LaunchOrders::refusal(std::string_view test) const { return driver_log(test).concat(".refusal"); }

int launch_test(std::span<char*> arguments) {
  const auto orders = unarchived<LaunchOrders>(read_file(arguments[0]));
  const std::string test(first_line(arguments[1]));
  open_file(orders.driver_log(test), O_WRONLY | O_CREAT);
  setenv("CUDA_LOG_FILE", orders.driver_log(test).c_str(), 1);
  // A test may hide all GPUs, but it may not take another one than its result names.
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (visible == nullptr || (*visible != '\0' && std::strcmp(visible, "-1") != 0))
    setenv("CUDA_VISIBLE_DEVICES", join(orders.gpus, ",").c_str(), 1);
  if (std::any_of(arguments.begin(), arguments.end() - 1, is_script_of_rapids)) name_allotted_gpus(orders.gpus);
  put_first("LD_LIBRARY_PATH", orders.libraries);
  put_first("PATH", orders.programs);

  if (orders.staggered > 0) wait_for_turn(orders);
  std::vector<std::string> first;
  const std::string program = program_named(arguments[2], orders.search_path);
  if (!orders.sanitizer.empty() && !orders.unsanitized.contains(test))
    first = Sanitizer{orders.sanitizer, orders.sanitizer_tool}.wrapper(orders.sanitizer_log(test));
  first.push_back(program);
  std::vector<char*> words(arguments.begin() + 3, arguments.end());
  for (std::string& word : std::views::reverse(first)) words.insert(words.begin(), word.data());
  execvp(words[0], words.data());
  write_file(orders.refusal(test), fmt::format("cannot start {}: {}", arguments[2], std::strerror(errno)));
  return 127;
}

}  // namespace warpcheck
