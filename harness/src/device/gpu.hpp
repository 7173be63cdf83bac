#pragma once

#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "device/cuda_driver.hpp"
#include "device/device.hpp"
#include "device/poison_kernels.hpp"
#include "model/device_info.hpp"

namespace warpcheck {

// Throws a DeviceFault unless `error` is 0. `doing` completes the phrase "while ...".
void check_call(int error, std::string_view doing);

// Lists the GPUs that the driver sees. The fields that describe the driver are left for the caller.
std::vector<DeviceInfo> visible_gpus(const CudaDriver& driver);

// A real GPU through its primary context.
class Gpu final : public Device {
 public:
  Gpu(const CudaDriver& driver, DeviceInfo info);

  void load(const Module& module) override;
  Kernel kernel(const std::string& name) override;
  SymbolPlace symbol(const std::string& name) override;
  DeviceAddress allocate(std::uint64_t bytes) override;
  void release(DeviceAddress address) override;
  DeviceAddress allocate_fenced(std::uint64_t bytes) override;
  void release_fenced(DeviceAddress address, std::uint64_t bytes) override;
  std::span<std::byte> staging(std::size_t slot, std::size_t bytes) override;
  void upload(std::span<const Copy> copies) override;
  void download(std::span<const Copy> copies) override;
  void copy(DeviceAddress to, DeviceAddress from, std::uint64_t bytes) override;
  void set(DeviceAddress to, std::uint32_t word, std::uint64_t bytes) override;
  std::string tensor_map(const TensorMap& map, const Datum& buffer, DeviceAddress address) override;
  std::unique_ptr<TextureObject> texture(const Texture& texture, ElementType type, DeviceAddress address) override;
  bool launch(const Kernel& kernel, const LaunchShape& shape, const std::vector<std::string>& arguments,
              std::optional<std::uint32_t> poison = {}) override;
  void synchronize() override;
  void start_timer() override;
  double stop_timer() override;

  // Loads the kernel on first use. It stays loaded beside the case's module.
  const Kernel& own_kernel(const OwnKernel& kernel);

 private:
  // Compiles and links PTX, fat binaries and archives into a cubin for this GPU.
  std::string link(const std::vector<std::string>& pieces);
  std::string cached_cubin(const std::string& ptx);
  void* load_image(const std::string& image);
  int attribute(cu::DeviceAttribute which) const;
  void enter_context() const;
  void renew_context();
  bool poison_scratch_memory(const Kernel& kernel, const LaunchShape& shape, std::uint32_t poison);
  // Returns the arguments as one block, with the poison between them.
  std::string packed(const Kernel& kernel, const std::vector<std::string>& arguments, std::uint32_t poison) const;

  const CudaDriver& cuda_;
  DeviceInfo info_;
  int device_ = 0;
  void* context_ = nullptr;
  std::map<std::string, Kernel> own_kernels_;  // by their PTX
  void* module_ = nullptr;
  enum class Heap { absent, fresh, in_use } heap_ = Heap::absent;
  std::array<void*, 2> events_{};
  std::mutex staging_mutex_;
  std::map<std::size_t, void*> staging_;
};

}  // namespace warpcheck
