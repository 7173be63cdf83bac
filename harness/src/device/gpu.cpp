#include "device/gpu.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "model/cuda_error.hpp"
#include "support/cache.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

// The JIT options that collect the error log of the driver's compiler.
struct JitLog {
  std::string text = std::string(4096, '\0');
  std::array<int, 2> options{cu::error_log_buffer, cu::error_log_size};
  std::array<void*, 2> values{text.data(), reinterpret_cast<void*>(text.size() - 1)};

  void check(int error, std::string_view doing) const {
    if (error != 0) check_call(error, trim(fmt::format("{}\n{}", doing, text.c_str())));
  }
};

std::string uuid_of(const CudaDriver& cuda, int device) {
  std::array<unsigned char, 16> card{};
  std::array<unsigned char, 16> own{};
  check_call(cuda.cuDeviceGetUuid(card.data(), device), "reading a UUID");
  check_call(cuda.cuDeviceGetUuid_v2(own.data(), device), "reading a UUID");
  const auto part = [&](int first, int size) {
    return fmt::format("{:02x}", fmt::join(std::span(own).subspan(first, size), ""));
  };
  return fmt::format("{}-{}-{}-{}-{}-{}", own == card ? "GPU" : "MIG", part(0, 4), part(4, 2), part(6, 2), part(8, 2),
                     part(10, 6));
}

cu::JitInput kind_of_piece(std::string_view piece) {
  if (piece.starts_with("!<arch>")) return cu::library;
  if (piece.starts_with("\177ELF")) return cu::cubin;
  return piece.starts_with("\x50\xED\x55\xBA") ? cu::fatbinary : cu::ptx;
}

}  // namespace

void check_call(int error, std::string_view doing) {
  if (error != 0)
    throw DeviceFault{Verdict::failed(Cause::cuda_error, fmt::format("while {}", doing), {.cuda_error = error})};
}

std::vector<DeviceInfo> visible_gpus(const CudaDriver& cuda) {
  int count = 0;
  check_call(cuda.cuDeviceGetCount(&count), "counting GPUs");
  std::vector<DeviceInfo> gpus;
  for (int index = 0; index < count; ++index) {
    const auto ask = [&](int error) { check_call(error, fmt::format("asking about GPU {}", index)); };
    int device = 0;
    ask(cuda.cuDeviceGet(&device, index));
    const auto attribute = [&](cu::DeviceAttribute which) {
      int value = 0;
      ask(cuda.cuDeviceGetAttribute(&value, which, device));
      return value;
    };
    std::array<char, 256> name{};
    std::size_t memory = 0;
    int version = 0;
    ask(cuda.cuDeviceGetName(name.data(), name.size() - 1, device));
    ask(cuda.cuDeviceTotalMem_v2(&memory, device));
    ask(cuda.cuDriverGetVersion(&version));
    gpus.push_back({.id = uuid_of(cuda, device),
                    .name = name.data(),
                    .index = index,
                    .cc = 10 * attribute(cu::cc_major) + attribute(cu::cc_minor),
                    .sm_count = attribute(cu::multiprocessor_count),
                    .memory = memory,
                    .cuda_version = version,
                    .is_exclusive = attribute(cu::compute_mode) != 0});
  }
  return gpus;
}

Gpu::Gpu(const CudaDriver& driver, DeviceInfo info) : cuda_(driver), info_(std::move(info)) {
  check_call(cuda_.cuDeviceGet(&device_, info_.index), "making a context");
  check_call(cuda_.cuDevicePrimaryCtxRetain(&context_, device_), "making a context");
  enter_context();
}

void Gpu::enter_context() const {
  thread_local void* current = nullptr;
  if (current != context_) check_call(cuda_.cuCtxSetCurrent(current = context_), "entering the context");
}

std::string Gpu::link(const std::vector<std::string>& pieces) {
  JitLog log;
  void* state = nullptr;
  log.check(cuda_.cuLinkCreate_v2(log.options.size(), log.options.data(), log.values.data(), &state),
            "linking the module");
  const std::unique_ptr<void, int (*)(void*)> owner(state, cuda_.cuLinkDestroy);
  for (const std::string& piece : pieces) {
    const cu::JitInput kind = kind_of_piece(piece);
    const std::size_t size = piece.size() + (kind == cu::ptx ? 1 : 0);
    log.check(cuda_.cuLinkAddData_v2(state, kind, piece.c_str(), size, "piece", 0, nullptr, nullptr),
              "linking the module");
  }
  void* cubin = nullptr;
  std::size_t size = 0;
  log.check(cuda_.cuLinkComplete(state, &cubin, &size), "linking the module");
  return {static_cast<const char*>(cubin), size};
}

int Gpu::attribute(cu::DeviceAttribute which) const {
  int value = 0;
  check_call(cuda_.cuDeviceGetAttribute(&value, which, device_), "asking about the GPU");
  return value;
}

void* Gpu::load_image(const std::string& image) {
  JitLog log;
  void* loaded = nullptr;
  log.check(cuda_.cuModuleLoadDataEx(&loaded, image.c_str(), log.options.size(), log.options.data(), log.values.data()),
            "loading the module");
  return loaded;
}

// Nothing less than a new context frees what a kernel has allocated on the heap, or mends a heap that it has damaged.
void Gpu::renew_context() {
  module_ = nullptr;
  own_kernels_.clear();
  events_ = {};
  staging_.clear();
  check_call(cuda_.cuDevicePrimaryCtxReset_v2(device_), "emptying the heap");
  check_call(cuda_.cuDevicePrimaryCtxRetain(&context_, device_), "emptying the heap");
  check_call(cuda_.cuCtxSetCurrent(context_), "emptying the heap");
}

void Gpu::load(const Module& module) {
  if (std::exchange(heap_, module.uses_heap ? Heap::fresh : Heap::absent) != Heap::absent) renew_context();
  if (module_ != nullptr) check_call(cuda_.cuModuleUnload(std::exchange(module_, nullptr)), "unloading a module");
  module_ = module.needs_linking ? load_image(link(module.pieces)) : load_image(module.pieces.at(0));
}

// Starting the driver's compiler would cost each worker as much as a hundred cases.
std::string Gpu::cached_cubin(const std::string& ptx) {
  const Cache cache;
  const Digest key = Hasher().add(ptx).add(info_.driver).add(info_.cuda_version).add(info_.cc).digest();
  if (auto cubin = cache.read(key)) return std::move(*cubin);
  std::string cubin = link({ptx});
  try {
    cache.write(key, cubin);
  } catch (const HostError&) {
    return cubin;  // a full disk says nothing about the GPU
  }
  return cubin;
}

const Kernel& Gpu::own_kernel(const OwnKernel& kernel) {
  Kernel& loaded = own_kernels_[kernel.ptx];
  if (loaded.handle == nullptr)
    check_call(cuda_.cuModuleGetFunction(&loaded.handle, load_image(cached_cubin(kernel.ptx)), kernel.name.c_str()),
               "loading " + kernel.name);
  return loaded;
}

Kernel Gpu::kernel(const std::string& name) {
  Kernel kernel;
  check_call(cuda_.cuModuleGetFunction(&kernel.handle, module_, name.c_str()), "loading a kernel");
  const auto ask = [&](cu::FunctionAttribute which) {
    int value = 0;
    check_call(cuda_.cuFuncGetAttribute(&value, which, kernel.handle), "loading a kernel");
    return value;
  };
  kernel.registers = ask(cu::num_regs);
  kernel.static_shared_bytes = ask(cu::static_shared);
  kernel.local_bytes = ask(cu::local_size);
  return kernel;
}

SymbolPlace Gpu::symbol(const std::string& name) {
  SymbolPlace place;
  check_call(cuda_.cuModuleGetGlobal_v2(&place.address, &place.bytes, module_, name.c_str()), "finding a symbol");
  return place;
}

std::string Gpu::packed(const Kernel& kernel, const std::vector<std::string>& arguments, std::uint32_t poison) const {
  std::string block;
  for (std::size_t n = 0; n < arguments.size(); ++n) {
    std::size_t offset = 0;
    std::size_t bytes = 0;
    check_call(cuda_.cuFuncGetParamInfo(kernel.handle, n, &offset, &bytes), "launching");
    while (block.size() < offset) block += byte_of_word(poison, block.size());
    block += arguments[n];
  }
  return block;
}

bool Gpu::launch(const Kernel& kernel, const LaunchShape& shape, const std::vector<std::string>& arguments,
                 std::optional<std::uint32_t> poison) {
  const bool has_scratch_memory = poison && poison_scratch_memory(kernel, shape, *poison);
  // Opt in for any size, because static shared memory also counts towards the default limit of 48 KiB.
  if (shape.shared > 0) {
    check_call(cuda_.cuFuncSetAttribute(kernel.handle, cu::max_dynamic_shared, static_cast<int>(shape.shared)),
               fmt::format("asking for {} of dynamic shared memory", counted(shape.shared, "byte")));
  }
  std::vector<cu::LaunchAttribute> attributes;
  if (shape.cooperative) attributes.push_back({cu::cooperative, {1}});
  if (const auto& cluster = shape.cluster) {
    constexpr std::uint64_t portable_blocks = 8;
    attributes.push_back({cu::cluster_dimension, {(*cluster)[0], (*cluster)[1], (*cluster)[2]}});
    if (volume(*cluster) > portable_blocks) {
      check_call(cuda_.cuFuncSetAttribute(kernel.handle, cu::non_portable_cluster, 1), "asking for a large cluster");
    }
  }
  cu::LaunchConfig config{.shared = shape.shared,
                          .attributes = attributes.data(),
                          .attribute_count = static_cast<unsigned>(attributes.size())};
  std::ranges::copy(shape.grid, config.grid);
  std::ranges::copy(shape.block, config.block);
  std::vector<void*> pointers(arguments.size());
  std::ranges::transform(arguments, pointers.begin(),
                         [](const std::string& bytes) { return const_cast<char*>(bytes.data()); });
  // Only the driver knows the offsets of the parameters that it has compiled.
  std::string block = poison && cuda_.cuFuncGetParamInfo != nullptr ? packed(kernel, arguments, *poison) : "";
  std::size_t size = block.size();
  std::array<void*, 5> extras{reinterpret_cast<void*>(cu::parameter_buffer), block.data(),
                              reinterpret_cast<void*>(cu::parameter_buffer_size), &size};
  // A refused launch must be caught here, because the next synchronisation would still report success.
  check_call(cuda_.cuLaunchKernelEx(&config, kernel.handle, block.empty() ? pointers.data() : nullptr,
                                    block.empty() ? nullptr : extras.data()),
             "launching");
  return has_scratch_memory;
}

bool Gpu::poison_scratch_memory(const Kernel& kernel, const LaunchShape& shape, std::uint32_t poison) {
  const auto fill = [&](const OwnKernel& filler, std::uint32_t blocks, std::uint32_t threads, std::uint32_t shared) {
    launch(own_kernel(filler), {{blocks, 1, 1}, {threads, 1, 1}, shared}, {argument_bytes(poison)});
  };
  if (heap_ == Heap::fresh) {
    heap_ = Heap::in_use;
    fill(heap_poison_kernel(), 1, 256, 0);
  }
  if (kernel.local_bytes > 0) {
    fill(local_poison_kernel(kernel.local_bytes), attribute(cu::threads_a_multiprocessor) / 128 * info_.sm_count, 128,
         0);
  }
  // This comes last, because a kernel that uses no shared memory may have its cache in the same storage.
  const bool has_shared_memory = kernel.static_shared_bytes + shape.shared > 0;
  if (has_shared_memory) fill(shared_poison_kernel(), info_.sm_count, 1024, attribute(cu::most_shared_a_block));
  return heap_ != Heap::absent || kernel.local_bytes > 0 || has_shared_memory;
}

void Gpu::synchronize() { check_call(cuda_.cuCtxSynchronize(), "the kernel ran"); }

void Gpu::start_timer() {
  for (void*& event : events_) {
    if (event == nullptr) check_call(cuda_.cuEventCreate(&event, 0), "making a timer");
  }
  check_call(cuda_.cuEventRecord(events_[0], nullptr), "starting a timer");
}

double Gpu::stop_timer() {
  check_call(cuda_.cuEventRecord(events_[1], nullptr), "stopping a timer");
  synchronize();
  float milliseconds = 0;
  check_call(cuda_.cuEventElapsedTime(&milliseconds, events_[0], events_[1]), "reading a timer");
  return milliseconds;
}

}  // namespace warpcheck
