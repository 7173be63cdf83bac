#include "cpu/execution/cpu_device.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <ranges>
#include <stdexcept>
#include <thread>

#include "cpu/execution/block_queue.hpp"
#include "cpu/execution/block_runner.hpp"
#include "cpu/execution/fenced_memory.hpp"
#include "cpu/execution/kernel_library.hpp"
#include "data/poison.hpp"
#include "model/cuda_error.hpp"
#include "support/system.hpp"

namespace warpcheck {
namespace {

// Each runner may hold 1,024 stacks of two memory mappings each, and by default Linux allows a process 65,530 mappings.
constexpr unsigned max_block_runners = 24;
// These fences are narrower than a GPU's, since a batch system may limit the address space.
constexpr std::size_t cpu_fence_bytes = 64 << 20;

[[noreturn]] void refuse_on_cpu(int code, const std::string& why) {
  throw DeviceFault{
      Verdict::failed(Cause::cuda_error, fmt::format("{}: {}", cuda_error_name(code), why), {.cuda_error = code})};
}

void check_against_gpu_limits(const LaunchShape& shape) {
  const auto& [grid, block, shared, cluster, cooperative] = shape;
  if (std::ranges::max(block) > max_block_threads || volume(block) - 1 >= max_block_threads || block[2] > 64) {
    refuse_on_cpu(cuda_error::invalid_value, fmt::format("no GPU runs a block of [{}]", fmt::join(block, ", ")));
  }
  if (volume(grid) == 0 || grid[0] > 0x7fffffff || grid[1] > 0xffff || grid[2] > 0xffff) {
    refuse_on_cpu(cuda_error::invalid_value, fmt::format("no GPU runs a grid of [{}]", fmt::join(grid, ", ")));
  }
  if (shared > SharedMemory::limit) {
    refuse_on_cpu(cuda_error::invalid_value, fmt::format("no GPU gives a block {} bytes of shared memory", shared));
  }
}

class CpuDevice final : public Device {
 public:
  void load(const Module& module) override {
    library_.reset();
    std::ranges::for_each(runners_, &BlockRunner::forget_shared_variables);
    uses_heap_ = module.uses_heap;
    library_.emplace(module.pieces.at(0));
  }

  Kernel kernel(const std::string& name) override {
    const CpuEntry* entry = library_->find(name);
    if (entry == nullptr || entry->run_threads == nullptr) {
      throw DeviceFault{Verdict::failed(Cause::arguments, fmt::format("the source has no kernel '{}'", name))};
    }
    return {.handle = const_cast<CpuEntry*>(entry), .parameters = parameters_of(*entry)};
  }

  SymbolPlace symbol(const std::string& name) override {
    const CpuEntry* entry = library_->find(name);
    if (entry == nullptr || entry->address == nullptr) {
      throw DeviceFault{Verdict::failed(
          Cause::arguments, fmt::format("the source has no __constant__ or __device__ variable '{}'", name))};
    }
    return {reinterpret_cast<DeviceAddress>(entry->address), entry->size};
  }

  DeviceAddress allocate(std::uint64_t bytes) override { return allocate_fenced(bytes); }
  void release(DeviceAddress address) override { allocations_.erase(address); }

  DeviceAddress allocate_fenced(std::uint64_t bytes) override {
    auto memory = std::make_unique<FencedMemory>(bytes, cpu_fence_bytes);
    const auto address = reinterpret_cast<DeviceAddress>(memory->bytes().data());
    allocations_[address] = std::move(memory);
    return address;
  }

  void release_fenced(DeviceAddress address, std::uint64_t) override { release(address); }

  std::span<std::byte> staging(std::size_t slot, std::size_t bytes) override {
    const std::scoped_lock lock(staging_mutex_);
    return staging_.try_emplace(slot, bytes).first->second.bytes();
  }

  void upload(std::span<const Copy> copies) override {
    for (const auto& [address, host] : copies) std::ranges::copy(host, reinterpret_cast<std::byte*>(address));
  }

  void download(std::span<const Copy> copies) override {
    for (const auto& [address, host] : copies)
      std::copy_n(reinterpret_cast<const std::byte*>(address), host.size(), host.begin());
  }

  void copy(DeviceAddress to, DeviceAddress from, std::uint64_t bytes) override {
    write(to, {reinterpret_cast<std::byte*>(from), bytes});
  }

  void set(DeviceAddress to, std::uint32_t word, std::uint64_t bytes) override {
    fill_with_word(word, {reinterpret_cast<std::byte*>(to), bytes});
  }

  // No library is built for a case with these arguments.
  std::string tensor_map(const TensorMap&, const Datum&, DeviceAddress) override {
    throw std::logic_error("a tensor map on the CPU");
  }
  std::unique_ptr<TextureObject> texture(const Texture&, ElementType, DeviceAddress) override {
    throw std::logic_error("a texture on the CPU");
  }

  bool launch(const Kernel& kernel, const LaunchShape& shape, const std::vector<std::string>& arguments,
              std::optional<std::uint32_t> poison) override {
    check_against_gpu_limits(shape);
    const auto& entry = *static_cast<const CpuEntry*>(kernel.handle);
    if (!std::ranges::equal(arguments, std::span(entry.parameters, entry.parameter_count), {}, &std::string::size,
                            &CpuParameter::size)) {
      refuse_on_cpu(cuda_error::invalid_value, fmt::format("the arguments do not fit {}", entry.name));
    }
    std::vector<void*> addresses(arguments.size());
    std::ranges::transform(arguments, addresses.begin(),
                           [](const std::string& bytes) { return const_cast<char*>(bytes.data()); });

    const std::uint64_t blocks = volume(shape.grid);
    const auto wanted = std::min<std::uint64_t>({blocks, core_count(), max_block_runners});
    runners_.resize(std::max<std::size_t>(runners_.size(), wanted));
    BlockQueue queue(blocks);
    const std::uint32_t word = poison.value_or(scratch_poison_word(Poison::nan));
    const auto run_on = [&](std::size_t runner) { runners_[runner].run(entry, shape, addresses.data(), word, queue); };
    // glibc fills what it allocates with the complement of the low byte, unless the whole value is 0.
    if (uses_heap_) mallopt(M_PERTURB, static_cast<int>(0x100 | (~word >> 8 & 0xFF)));
    std::vector<std::jthread> helpers;
    for (std::size_t runner = 1; runner < wanted; ++runner) {
      runners_[runner].forget_shared_variables();
      helpers.emplace_back(run_on, runner);
    }
    run_on(0);
    helpers.clear();
    if (uses_heap_) mallopt(M_PERTURB, 0);
    queue.rethrow_fault();
    return uses_heap_ || shape.shared > 0 ||
           std::ranges::any_of(runners_ | std::views::take(wanted), &BlockRunner::has_used_scratch_memory);
  }

  // Launches are synchronous, so there is nothing to wait for. The flush makes the kernel's printf output appear at the
  // same point as on a GPU.
  void synchronize() override { std::fflush(stdout); }

  void start_timer() override { timer_start_ = Clock::now(); }
  double stop_timer() override {
    return std::chrono::duration<double, std::milli>(Clock::now() - timer_start_).count();
  }

 private:
  std::optional<KernelLibrary> library_;
  std::deque<BlockRunner> runners_{1};  // the first runner uses the thread that calls launch()
  bool uses_heap_ = false;
  std::mutex staging_mutex_;
  std::map<std::size_t, FencedMemory> staging_;
  std::map<DeviceAddress, std::unique_ptr<FencedMemory>> allocations_;
  Clock::time_point timer_start_;
};

}  // namespace

DeviceInfo host_as_device() { return {.id = std::string(cpu_device), .name = std::string(cpu_device), .sm_count = 4}; }

std::unique_ptr<Device> open_cpu_device() { return std::make_unique<CpuDevice>(); }

}  // namespace warpcheck
