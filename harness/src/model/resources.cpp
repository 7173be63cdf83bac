#include "model/resources.hpp"

#include <fmt/format.h>

#include <map>

#include "support/text.hpp"

namespace warpcheck {
namespace {

constexpr std::int64_t registers_a_block = 65536;

// The GPU allocates a thread's registers in multiples of 8, and a block's warps in multiples of 4.
std::int64_t threads_that_fit(std::int64_t registers) {
  return registers_a_block / ((registers + 7) / 8 * 8 * 32) / 4 * 4 * 32;
}

Verdict lack_of_resources(const KernelInfo& kernel, const std::string& why, Symptoms symptoms = {}) {
  return Verdict::failed(Cause::resources, kernel.name + ": " + why, std::move(symptoms));
}

std::optional<std::int64_t> shared_bytes_a_block(int cc) {
  static const std::map<int, std::int64_t> kib{{70, 96},   {72, 96},   {75, 64},  {80, 163},  {86, 99},   {87, 163},
                                               {88, 99},   {89, 99},   {90, 227}, {100, 227}, {101, 227}, {103, 227},
                                               {107, 327}, {110, 227}, {120, 99}, {121, 99}};
  if (cc > 0 && cc < 70) return 48 * 1024;
  const auto found = kib.find(cc);
  return found == kib.end() ? std::nullopt : std::optional(found->second * 1024);
}

}  // namespace

std::optional<Verdict> launch_obstacle(const Launch& launch, const KernelInfo& kernel, int cc) {
  const auto threads = static_cast<std::int64_t>(volume(launch.block));
  if (threads > 1024 || launch.block[2] > 64)
    return lack_of_resources(kernel, "a block has at most 1,024 threads, and at most 64 along z");
  if (const auto registers = kernel.registers.value_or(0); registers > 0 && threads > threads_that_fit(registers)) {
    return lack_of_resources(
        kernel,
        fmt::format("{} registers × {} threads{} exceeds 65,536; at most {} threads fit, or add __launch_bounds__",
                    registers, threads,
                    registers * threads > registers_a_block ? "" : ", rounded up as the GPU allocates,",
                    threads_that_fit(registers)),
        {.lacks_launch_bounds = !kernel.max_threads});
  }
  if (kernel.max_threads && threads > *kernel.max_threads) {
    return lack_of_resources(kernel, fmt::format("a block of {} threads exceeds the kernel's launch bounds of {}",
                                                 threads, *kernel.max_threads));
  }
  if (const auto most = shared_bytes_a_block(cc); most && kernel.static_shared + launch.shared > *most) {
    return lack_of_resources(
        kernel, fmt::format("{} bytes of shared memory ({} static) exceed the {} that a block has on sm_{}",
                            with_commas(kernel.static_shared + launch.shared), with_commas(kernel.static_shared),
                            with_commas(*most), cc));
  }
  return std::nullopt;
}

std::optional<Verdict> broken_limit(const Limits& limits, const KernelInfo& kernel) {
  if (limits.registers && kernel.registers > limits.registers) {
    return lack_of_resources(kernel,
                             fmt::format("{} registers exceed the limit of {}", *kernel.registers, *limits.registers));
  }
  if (limits.spill_bytes && kernel.spill_bytes > limits.spill_bytes) {
    return lack_of_resources(
        kernel, fmt::format("{} bytes of spills exceed the limit of {}", *kernel.spill_bytes, *limits.spill_bytes));
  }
  return std::nullopt;
}

}  // namespace warpcheck
