#include "kernels.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstring>
#include <set>
#include <span>
#include <thread>

namespace warpcheck::fake {
namespace {

template <typename T>
T argument(const Launch& launch, int index) {
  T value{};
  std::memcpy(&value, launch.arguments[index], sizeof value);
  return value;
}

// One element for each thread. Throws the driver's error if they are not all there.
std::span<int> elements_at(std::uint64_t address, std::size_t count) {
  if (!is_device_memory(address, count * sizeof(int))) throw illegal_address;
  return {reinterpret_cast<int*>(address), count};
}

std::span<int> buffer(const Launch& launch, int index) {
  return elements_at(argument<std::uint64_t>(launch, index), launch.threads);
}

std::span<int> variable(const Launch& launch, const std::string& name) {
  return elements_at(reinterpret_cast<std::uint64_t>(launch.module->variables.at(name).data()), launch.threads);
}

void write_beside(std::span<int> out, std::ptrdiff_t index) {
  elements_at(reinterpret_cast<std::uint64_t>(out.data() + index), 1)[0] = 1;
}

[[noreturn]] void spin() {
  for (;;) pause();
}

void copy_with_mistakes(const Launch& launch, const Gpu& gpu) {
  const std::string& name = launch.kernel;
  const auto out = buffer(launch, 0);
  const auto in = buffer(launch, 1);
  std::ranges::copy(in.first(in.size() - (name == "skip_last" ? 1 : 0)), out.begin());
  if (name == "wrong" || name == "fickle" || (name == "flaky" && first_time("flaky-" + gpu.uuid_text()))) ++out.back();
  if (launch.module->variables.contains("miscompiled")) ++out.back();
  if (name == "overrun") write_beside(out, std::ssize(out));
  if (name == "underrun") write_beside(out, -1);
  if (name == "clobber") ++in.back();
  if (name == "slow") std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

// False if the kernel is none of the kit's.
bool run_kit_kernel(const Launch& launch, const Gpu& gpu) {
  static const std::set<std::string> copies = {"copy",     "slow",    "wrong", "skip_last", "overrun",
                                               "underrun", "clobber", "flaky", "fickle"};
  const std::string& name = launch.kernel;
  if (name == "hang") spin();
  if (name == "fault" || (name == "fickle" && first_time("fickle"))) throw illegal_address;
  if (name == "crash") std::raise(SIGSEGV);

  if (copies.contains(name)) {
    copy_with_mistakes(launch, gpu);
  } else if (name == "fill") {
    std::ranges::fill(buffer(launch, 0), argument<int>(launch, 1));
  } else if (name == "read_table") {
    std::ranges::copy(variable(launch, "table"), buffer(launch, 0).begin());
  } else if (name == "visit") {
    std::ranges::transform(variable(launch, "visits"), buffer(launch, 0).begin(), [](int& count) { return ++count; });
  } else {
    return false;
  }
  return true;
}

void run_health_kernel(const Launch& launch) {
  unsigned thread = 0;
  for (int& element : buffer(launch, 0)) {
    element = static_cast<int>(argument<unsigned>(launch, 1) + thread * thread);
    ++thread;
  }
}

}  // namespace

Error execute(const Launch& launch, const Gpu& gpu) {
  const Fault fault = gpu.fault();
  if (fault == Fault::hangs) spin();
  try {
    if (launch.kernel == "warpcheck_health") {
      run_health_kernel(launch);
      if (fault == Fault::sick) ++buffer(launch, 0)[0];
    } else if (run_kit_kernel(launch, gpu) && fault != Fault::none && fault != Fault::busy) {
      ++buffer(launch, 0)[0];
    }
    return success;
  } catch (Error error) {
    return error;
  }
}

}  // namespace warpcheck::fake
