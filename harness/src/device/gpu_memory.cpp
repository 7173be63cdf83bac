// The GPU's memory: allocations, fences and copies.
#include "device/gpu.hpp"
#include "model/cuda_error.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

constexpr std::uint64_t fence_bytes = 1 << 30;

// Each thread has a stream of its own under this handle, so that no thread waits for another's copies.
void* const own_stream = reinterpret_cast<void*>(cu::stream_per_thread);

}  // namespace

DeviceAddress Gpu::allocate(std::uint64_t bytes) {
  DeviceAddress address = 0;
  check_call(cuda_.cuMemAlloc_v2(&address, bytes), "allocating " + counted(bytes, "byte"));
  return address;
}

void Gpu::release(DeviceAddress address) { check_call(cuda_.cuMemFree_v2(address), "freeing memory"); }

DeviceAddress Gpu::allocate_fenced(std::uint64_t bytes) {
  const std::string doing = "allocating " + counted(bytes, "byte");
  const cu::Location here{cu::on_device, device_};
  const cu::AllocationProperties properties{.type = cu::pinned_allocation, .location = here};
  const cu::Access access{here, cu::read_and_write};
  std::uint64_t memory = 0;
  const int refusal = cuda_.cuMemCreate(&memory, bytes, &properties, 0);
  if (refusal == cuda_error::not_supported)
    throw HostError("this GPU lacks CUDA's virtual memory management, which kernel cases need for their fences");
  check_call(refusal, doing);
  DeviceAddress start = 0;
  int error = cuda_.cuMemAddressReserve(&start, bytes + 2 * fence_bytes, 0, 0, 0);
  if (error == 0) error = cuda_.cuMemMap(start + fence_bytes, bytes, 0, memory, 0);
  // The mapping now keeps the memory alive.
  cuda_.cuMemRelease(memory);
  check_call(error != 0 ? error : cuda_.cuMemSetAccess(start + fence_bytes, bytes, &access, 1), doing);
  return start + fence_bytes;
}

void Gpu::release_fenced(DeviceAddress address, std::uint64_t bytes) {
  check_call(cuda_.cuMemUnmap(address, bytes), "freeing memory");
  check_call(cuda_.cuMemAddressFree(address - fence_bytes, bytes + 2 * fence_bytes), "freeing memory");
}

std::span<std::byte> Gpu::staging(std::size_t slot, std::size_t bytes) {
  enter_context();
  const std::lock_guard lock(staging_mutex_);
  void*& memory = staging_[slot];
  if (memory == nullptr) check_call(cuda_.cuMemHostAlloc(&memory, bytes, 0), "allocating pinned host memory");
  return {static_cast<std::byte*>(memory), bytes};
}

void Gpu::upload(std::span<const Copy> copies) {
  enter_context();
  for (const auto& [address, host] : copies)
    check_call(cuda_.cuMemcpyHtoDAsync_v2(address, host.data(), host.size(), own_stream), "copying to the GPU");
  check_call(cuda_.cuStreamSynchronize(own_stream), "copying to the GPU");
}

void Gpu::download(std::span<const Copy> copies) {
  enter_context();
  for (const auto& [address, host] : copies)
    check_call(cuda_.cuMemcpyDtoHAsync_v2(host.data(), address, host.size(), own_stream), "copying from the GPU");
  check_call(cuda_.cuStreamSynchronize(own_stream), "copying from the GPU");
}

void Gpu::copy(DeviceAddress to, DeviceAddress from, std::uint64_t bytes) {
  check_call(cuda_.cuMemcpyDtoD_v2(to, from, bytes), "copying within the GPU");
}

void Gpu::set(DeviceAddress to, std::uint32_t word, std::uint64_t bytes) {
  enter_context();
  check_call(cuda_.cuMemsetD32_v2(to, word, bytes / sizeof word), "filling memory");
}

}  // namespace warpcheck
