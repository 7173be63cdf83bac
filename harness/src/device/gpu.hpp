#pragma once

#include <array>
#include <map>
#include <memory>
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

// A real GPU through its primary context, which lasts as long as the process.
class Gpu final : public Device {
 public:
  Gpu(const CudaDriver& driver, DeviceInfo info);

  void load(const Module& module) override;
  Kernel kernel(const std::string& name) override;
  SymbolPlace symbol(const std::string& name) override;
  DeviceAddress allocate(std::uint64_t bytes) override;
  void release(DeviceAddress address) override;
  std::span<std::byte> allocate_staging(std::size_t bytes) override;
  void upload(DeviceAddress to, std::span<const std::byte> from) override;
  void download(std::span<std::byte> to, DeviceAddress from) override;
  void copy(DeviceAddress to, DeviceAddress from, std::uint64_t bytes) override;
  void set(DeviceAddress to, std::byte value, std::uint64_t bytes) override;
  std::string tensor_map(const TensorMap& map, const Datum& buffer, DeviceAddress address) override;
  std::unique_ptr<TextureObject> texture(const Texture& texture, ElementType type, DeviceAddress address) override;
  void launch(const Kernel& kernel, const LaunchShape& shape, const std::vector<std::string>& arguments) override;
  void poison_scratch_memory(const Kernel& kernel, const LaunchShape& shape, std::byte value) override;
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

  const CudaDriver& cuda_;
  DeviceInfo info_;
  int device_ = 0;
  void* context_ = nullptr;
  std::map<std::string, Kernel> own_kernels_;  // by their PTX
  void* module_ = nullptr;
  std::array<void*, 2> events_{};
};

}  // namespace warpcheck
