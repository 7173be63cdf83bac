// Exports kernels and variables to warpcheck. The rewritten source ends with one `Published` object for each export.
#pragma once

#include <typeinfo>
#include <utility>

#include "thread.hpp"

extern "C" {
__attribute__((weak, visibility("default"))) warpcheck::CpuModule warpcheck_module = {warpcheck::cpu_abi_version,
                                                                                      nullptr};
}

namespace warpcheck {

// These templates are static, because two source files may define different structs of one name.
template <class T>
static std::remove_cv_t<T> kernel_argument(const void* bytes) {
  alignas(T) unsigned char aligned[sizeof(T)];
  __builtin_memcpy(aligned, bytes, sizeof(T));
  return *reinterpret_cast<T*>(aligned);
}

template <class... Parameters>
[[gnu::always_inline]] static inline void loop_over_threads(void (*kernel)(Parameters...), const CpuExtent size,
                                                            const unsigned first,
                                                            std::remove_cv_t<Parameters>... arguments) {
  thread_has_waited = false;
  unsigned x = first % size.x;
  unsigned y = first / size.x % size.y;
  for (unsigned z = first / size.x / size.y; z < size.z; ++z, y = 0) {
    for (; y < size.y; ++y, x = 0) {
      for (; x < size.x; ++x) {
        threadIdx.x = x;
        threadIdx.y = y;
        threadIdx.z = z;
        kernel(arguments...);
        if (thread_has_waited) {
          return;
        }
      }
    }
  }
}

template <class... Parameters, std::size_t... Position>
[[gnu::always_inline]] static inline void run_block(void (*kernel)(Parameters...), const CpuBlock& block,
                                                    unsigned first, std::index_sequence<Position...>) {
  cpu_services = block.services;
  gridDim = {block.grid_size.x, block.grid_size.y, block.grid_size.z};
  blockDim = {block.block_size.x, block.block_size.y, block.block_size.z};
  blockIdx = {block.index.x, block.index.y, block.index.z};
  loop_over_threads(kernel, block.block_size, first, kernel_argument<Parameters>(block.arguments[Position])...);
}

template <class... Parameters>
static CpuEntry entry_for_signature(void (*)(Parameters...)) {
  static const CpuParameter parameters[] = {{sizeof(Parameters), typeid(Parameters).name()}..., {}};
  CpuEntry entry{};
  entry.parameters = parameters;
  entry.parameter_count = sizeof...(Parameters);
  return entry;
}

template <class... Parameters>
std::index_sequence_for<Parameters...> parameter_positions(void (*)(Parameters...)) {
  return {};
}

// The kernel gets a loop over the threads of its own, into which the compiler can inline it.
template <auto Kernel>
static CpuEntry own_loop_entry() {
  CpuEntry entry = entry_for_signature(decltype(Kernel)());
  entry.run_threads = [](const CpuBlock& block, unsigned first) {
    run_block(Kernel, block, first, parameter_positions(Kernel));
  };
  return entry;
}

// All kernels with these parameters share one loop, which calls them through a pointer.
template <class... Parameters>
[[gnu::noinline]] static CpuEntry shared_loop_entry(void (*kernel)(Parameters...)) {
  CpuEntry entry = entry_for_signature(kernel);
  entry.function = reinterpret_cast<void (*)()>(kernel);
  entry.run_threads = [](const CpuBlock& block, unsigned first) {
    const auto called = reinterpret_cast<void (*)(Parameters...)>(block.kernel->function);
    run_block(called, block, first, parameter_positions(called));
  };
  return entry;
}

// Selects the overload that returns void, because a kernel may share its name with a library function such as `norm` or
// `select`.
template <class... Parameters>
constexpr auto returning_void(void (*kernel)(Parameters...)) {
  return kernel;
}

template <class T>
CpuEntry variable_entry(T& variable) {
  CpuEntry entry{};
  entry.address = const_cast<void*>(static_cast<const volatile void*>(&variable));
  entry.size = sizeof(T);
  return entry;
}

class Published {
 public:
  [[gnu::noinline]] Published(const char* name, const CpuEntry& entry) : entry_(entry) {
    entry_.name = name;
    entry_.next = warpcheck_module.entries;
    warpcheck_module.entries = &entry_;
  }

 private:
  CpuEntry entry_;
};

}  // namespace warpcheck
