// The GPU's views of a buffer: tensor maps and textures.
#include <algorithm>
#include <bit>
#include <map>
#include <numeric>

#include "device/gpu.hpp"

namespace warpcheck {
namespace {

int tensor_type_of(ElementType type) {
  static const std::map<ElementType, int> floating{{ElementType::f16, cu::tensor_half},
                                                   {ElementType::bf16, cu::tensor_bfloat},
                                                   {ElementType::f32, cu::tensor_single},
                                                   {ElementType::f64, cu::tensor_double}};
  static const std::map<std::size_t, int> by_size{
      {1, cu::tensor_8}, {2, cu::tensor_16}, {4, cu::tensor_32}, {8, cu::tensor_64}};
  return floating.contains(type) ? floating.at(type) : by_size.at(size_of(type));
}

int array_format_of(ElementType type) {
  using enum ElementType;
  static const std::map<ElementType, int> formats{{u8, cu::unsigned_8}, {u16, cu::unsigned_16}, {u32, cu::unsigned_32},
                                                  {i8, cu::signed_8},   {i16, cu::signed_16},   {i32, cu::signed_32},
                                                  {f16, cu::half},      {f32, cu::single}};
  return formats.at(type);
}

class GpuTexture final : public TextureObject {
 public:
  explicit GpuTexture(const CudaDriver& cuda) : cuda_(cuda) {}
  GpuTexture(const GpuTexture&) = delete;
  GpuTexture& operator=(const GpuTexture&) = delete;

  // Errors are ignored, since a fault may have ended the context.
  ~GpuTexture() override {
    if (handle_ != 0) cuda_.cuTexObjectDestroy(handle_);
    if (copy_.to.array != nullptr) cuda_.cuArrayDestroy(copy_.to.array);
  }

  void create(const Texture& texture, ElementType type, DeviceAddress address) {
    const std::size_t row_bytes = texture.size[0] * texture.channels * size_of(type);
    cu::ResourceDescription resource{cu::linear_resource, address, array_format_of(type), texture.channels, row_bytes};
    if (texture.is_array) {
      cu::ArrayDescription array{{}, resource.format, texture.channels};
      std::ranges::copy(texture.size, array.size);
      const std::size_t height = std::max<std::size_t>(array.size[1], 1);
      copy_ = {{.memory_type = cu::device_memory, .address = address, .pitch = row_bytes, .height = height},
               {.memory_type = cu::array_memory},
               {row_bytes, height, std::max<std::size_t>(array.size[2], 1)}};
      check_call(cuda_.cuArray3DCreate_v2(&copy_.to.array, &array), "making the array of a texture");
      resource = {cu::array_resource, reinterpret_cast<std::uint64_t>(copy_.to.array)};
    }
    cu::TextureDescription description{.filter_mode = texture.interpolates ? 1 : 0};
    std::ranges::fill(description.address_modes, static_cast<int>(texture.address));
    if (!texture.reads_floats) description.flags |= cu::read_as_integer;
    if (texture.has_normalized_coordinates) description.flags |= cu::normalized_coordinates;
    check_call(cuda_.cuTexObjectCreate(&handle_, &resource, &description, nullptr), "making a texture");
  }

  std::uint64_t handle() const override { return handle_; }

  void refresh() override {
    if (copy_.to.array != nullptr) check_call(cuda_.cuMemcpy3D_v2(&copy_), "copying a buffer to its texture");
  }

 private:
  const CudaDriver& cuda_;
  std::uint64_t handle_ = 0;
  cu::Copy3D copy_{};
};

}  // namespace

std::string Gpu::tensor_map(const TensorMap& map, const Datum& buffer, DeviceAddress address) {
  // The driver lists the innermost axis first, and takes no stride for that axis.
  const std::vector<std::uint64_t> sizes(buffer.shape.rbegin(), buffer.shape.rend());
  const std::vector<unsigned> box(map.box.rbegin(), map.box.rend());
  const std::vector<unsigned> steps(sizes.size(), 1);
  std::vector<std::uint64_t> strides(sizes.size());
  std::inclusive_scan(sizes.begin(), sizes.end(), strides.begin(), std::multiplies(),
                      std::uint64_t{size_of(buffer.type)});
  const int swizzle = static_cast<int>(std::bit_width(map.swizzle / 32));
  alignas(128) std::array<char, tensor_map_bytes> encoded{};
  check_call(cuda_.cuTensorMapEncodeTiled(encoded.data(), tensor_type_of(buffer.type),
                                          static_cast<unsigned>(sizes.size()), reinterpret_cast<void*>(address),
                                          sizes.data(), strides.data(), box.data(), steps.data(), 0, swizzle, 0, 0),
             "making a tensor map");
  return {encoded.begin(), encoded.end()};
}

std::unique_ptr<TextureObject> Gpu::texture(const Texture& texture, ElementType type, DeviceAddress address) {
  auto object = std::make_unique<GpuTexture>(cuda_);
  object->create(texture, type, address);
  return object;
}

}  // namespace warpcheck
