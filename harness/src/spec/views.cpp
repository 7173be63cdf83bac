#include "spec/views.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "spec/keys.hpp"
#include "support/text.hpp"

namespace warpcheck {

TensorMap read_tensor_map(const Yaml& node, const Datum& buffer) {
  check_keys(node, keys::tensor_map);
  const Yaml& name = required(node, "tensor_map");
  const std::uint64_t element = size_of(buffer.type);
  if (buffer.shape.size() > 5 || std::ranges::max(buffer.shape) > std::uint64_t{1} << 32)
    refuse(name, "a tensor map has at most 5 axes, of at most 2^32 elements each");
  if (const std::uint64_t row = buffer.shape.back() * element; buffer.shape.size() > 1 && row % 16 != 0)
    refuse(name,
           fmt::format("a row of '{}' has {}; a tensor map needs a multiple of 16", buffer.name, counted(row, "byte")));

  TensorMap map;
  const Yaml& box = required(node, "box");
  for (const Yaml& extent : as_filled_list(box))
    map.box.push_back(static_cast<std::uint32_t>(as_integer(extent, 1, 256)));
  if (map.box.size() != buffer.shape.size())
    refuse(box, fmt::format("'box' needs a size for each axis of '{}', whose 'count' has {}", buffer.name,
                            buffer.shape.size()));
  const std::uint64_t row = map.box.back() * element;
  if (row % 16 != 0)
    refuse(box, fmt::format("a row of the box has {}, which is not a multiple of 16", counted(row, "byte")));
  if (const Yaml* swizzle = node.find("swizzle")) {
    map.swizzle = std::array{0U, 32U, 64U, 128U}.at(as_choice(*swizzle, {"0", "32", "64", "128"}));
    if (map.swizzle > 0 && row > map.swizzle)
      refuse(box,
             fmt::format("a row of the box has {} bytes, more than the {} that this swizzle spans", row, map.swizzle));
  }
  return map;
}

Texture read_texture(const Yaml& node, const Datum& buffer) {
  using enum ElementType;
  check_keys(node, keys::texture);
  const Yaml& name = required(node, "texture");
  if (std::ranges::count(std::array{i8, u8, i16, u16, i32, u32, f16, f32}, buffer.type) == 0)
    refuse(name, fmt::format("a texture holds float, __half or integers of up to 32 bits, not {}", buffer.type_name));

  Texture texture{.size = {buffer.shape.rbegin(), buffer.shape.rend()}, .reads_floats = is_floating(buffer.type)};
  if (const Yaml* channels = node.find("channels")) {
    texture.channels = 1U << as_choice(*channels, {"1", "2", "4"});
    if (texture.channels > 1) {
      if (texture.size.size() < 2 || texture.size[0] != texture.channels)
        refuse(*channels, fmt::format("the last axis of '{}' must hold the channels, as in count: [64, {}]",
                                      buffer.name, texture.channels));
      texture.size.erase(texture.size.begin());
    }
  }
  if (texture.size.size() > 3) refuse(name, "a texture has at most 3 axes, beside its channels");
  if (const Yaml* scaled = node.find("as_float"); scaled != nullptr && as_boolean(*scaled)) {
    if (size_of(buffer.type) > 2 || is_floating(buffer.type))
      refuse(*scaled, "'as_float' scales integers of 8 or 16 bits");
    texture.reads_floats = true;
  }
  if (const Yaml* normalized = node.find("normalized")) texture.has_normalized_coordinates = as_boolean(*normalized);
  if (const Yaml* filter = node.find("filter")) {
    texture.interpolates = as_choice(*filter, {"point", "linear"}) == 1;
    if (texture.interpolates && !texture.reads_floats)
      refuse(*filter, "a linear filter needs floating texels, or 'as_float'");
  }
  if (const Yaml* address = node.find("address")) {
    texture.address = static_cast<Texture::Address>(as_choice(*address, {"wrap", "clamp", "mirror", "border"}));
    // The driver would clamp instead, and say nothing.
    if ((address->text == "wrap" || address->text == "mirror") && !texture.has_normalized_coordinates)
      refuse(*address, fmt::format("'{}' needs normalized: true", address->text));
  }
  texture.is_array = texture.size.size() > 1 || node.find("filter") != nullptr || node.find("address") != nullptr ||
                     texture.has_normalized_coordinates;
  return texture;
}

}  // namespace warpcheck
