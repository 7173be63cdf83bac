#include "device/health_check.hpp"

#include <random>

#include "device/alarm.hpp"

namespace warpcheck {
namespace {

// The health kernel is written in PTX, so that it needs no toolkit and runs on every GPU.
constexpr std::string_view health_ptx = R"(
.version 7.0
.target sm_50
.address_size 64
.visible .entry warpcheck_health(.param .u64 out, .param .u32 seed) {
  .reg .b32 %t, %value;
  .reg .b64 %address;
  mov.u32 %t, %tid.x;
  ld.param.u32 %value, [seed];
  mad.lo.u32 %value, %t, %t, %value;
  ld.param.u64 %address, [out];
  mad.wide.u32 %address, %t, 4, %address;
  st.u32 [%address], %value;
  ret;
}
)";

// The kernel takes microseconds, but it may have to wait for other programs that share the GPU.
constexpr double health_seconds = 10;

}  // namespace

std::string run_health_kernel(Gpu& gpu) {
  std::array<std::uint32_t, 256> values{};
  const std::uint32_t seed = std::random_device()();  // so that stale memory cannot pass
  const Kernel& kernel = gpu.own_kernel({"warpcheck_health", std::string(health_ptx)});
  const DeviceAddress out = gpu.allocate(sizeof values);
  const Alarm alarm(health_seconds);
  gpu.launch(kernel, {.block = {values.size(), 1, 1}}, {argument_bytes(out), argument_bytes(seed)});
  gpu.synchronize();
  gpu.read(std::as_writable_bytes(std::span(values)), out);
  gpu.release(out);
  for (std::uint32_t t = 0; t < values.size(); ++t) {
    if (values[t] != seed + t * t) return "a known-good kernel gave a wrong answer";
  }
  return {};
}

}  // namespace warpcheck
