#include "worker/worker_main.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <future>

#include "cpu/execution/cpu_device.hpp"
#include "device/health_check.hpp"
#include "model/cuda_error.hpp"
#include "worker/executor.hpp"
#include "worker/wire.hpp"
#include "worker/worker.hpp"

namespace warpcheck {
namespace {

std::string fault_text(const DeviceFault& fault) {
  return fmt::format("{} {}: {}", cuda_error_name(fault.cuda_error()), fault.verdict.detail,
                     cuda_error_meaning(fault.cuda_error()));
}

Inventory take_inventory(const CudaDriver*& driver) {
  try {
    auto release = std::async(std::launch::async, kernel_driver_release);
    driver = start_cuda_driver();
    if (driver == nullptr) return {.lacks_driver = true};
    Inventory inventory{visible_gpus(*driver), {}};
    const std::string module_release = release.get();
    for (DeviceInfo& gpu : inventory.devices) {
      gpu.kernel_driver = module_release;
      gpu.driver = driver->release.empty() ? module_release : driver->release;
    }
    return inventory;
  } catch (const DriverRefusal& refusal) {
    if (refusal.code == cuda_error::no_device) return {};
    return {{}, refusal.what(), is_gpu_busy_error(refusal.code), installed_gpu_count()};
  } catch (const HostError& error) {
    return {{}, error.what()};
  } catch (const DeviceFault& fault) {
    return {{}, fault_text(fault), false, installed_gpu_count()};
  }
}

// Opens the GPU, unless it is open already.
Health check_gpu(const CudaDriver& driver, const DeviceInfo& info, std::optional<Gpu>& gpu) {
  auto hardware = std::async(std::launch::async, hardware_health, info.id);
  Health trial;
  try {
    trial.complaint = run_health_kernel(gpu ? *gpu : gpu.emplace(driver, info));
  } catch (const DeviceFault& fault) {
    trial = {.complaint = fault_text(fault), .is_busy = is_gpu_busy_error(fault.cuda_error())};
  }
  Health health = hardware.get();
  trial.ecc_errors = health.ecc_errors;
  return health.complaint.empty() ? trial : health;
}

void serve_parent(DeviceKind kind) {
  Channel channel{FileDescriptor(worker_socket)};
  const CudaDriver* driver = nullptr;
  const Inventory inventory = kind == DeviceKind::gpu ? take_inventory(driver) : Inventory{{host_as_device()}, {}};
  channel.send(archived(inventory));

  const auto id = channel.receive();
  const auto info = std::ranges::find(inventory.devices, id.value_or(""), &DeviceInfo::id);
  if (info == inventory.devices.end()) return;
  const std::unique_ptr<Device> cpu = kind == DeviceKind::cpu ? open_cpu_device() : nullptr;
  std::optional<Gpu> gpu;
  const auto report_health = [&] {
    const Health health = cpu ? Health() : check_gpu(*driver, *info, gpu);
    channel.send(archived(health));
    return health.complaint.empty();
  };
  if (!report_health()) return;

  Executor executor(cpu ? *cpu : *gpu, *info);
  while (auto message = channel.receive()) {
    if (message->empty()) {
      report_health();
      continue;
    }
    auto request = unarchived<Request>(std::move(*message));
    if (request.module) executor.use_module(std::move(*request.module));
    const Attempt attempt = executor.execute(std::move(request.execution));
    std::fflush(stdout);
    channel.send(archived(attempt));
  }
}

}  // namespace

void serve_as_worker(DeviceKind kind) {
  forbid_core_dumps();
  serve_parent(kind);
  std::exit(0);
}

}  // namespace warpcheck
