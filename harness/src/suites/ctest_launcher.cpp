#include "suites/ctest_launcher.hpp"

#include <cereal/types/set.hpp>
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstring>
#include <ranges>

#include "support/archive.hpp"
#include "support/text.hpp"

namespace warpcheck {

WARPCHECK_ARCHIVED(LaunchOrders, folder, gpu, libraries, programs, search_path, sanitizer, sanitizer_tool, unsanitized,
                   unbuilt)

namespace {

void put_first(const char* variable, const std::string& first) {
  const auto own = environment_variable(variable);
  if (!first.empty() && !own.value_or("").starts_with(first))
    setenv(variable, (own ? first + ":" + *own : first).c_str(), 1);
}

// As ctest does, this looks in the test's folder first, and takes no notice of the test's own PATH.
std::string program_named(const std::string& name, const std::string& search_path) {
  for (const std::string& folder : split(".:" + search_path, ':')) {
    if (const auto found = find_program((fs::path(folder) / name).native())) return *found;
  }
  return "./" + name;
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
    setenv("CUDA_VISIBLE_DEVICES", orders.gpu.c_str(), 1);
  put_first("LD_LIBRARY_PATH", orders.libraries);
  put_first("PATH", orders.programs);

  if (orders.unbuilt.contains(test)) {
    write_file(orders.refusal(test), "the build has failed, so this program among the sources may be an old one");
    return 127;
  }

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
