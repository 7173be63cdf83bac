#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/element_type.hpp"

namespace warpcheck {

using Extent = std::array<std::uint32_t, 3>;

constexpr std::uint64_t volume(const Extent& extent) { return std::uint64_t{extent[0]} * extent[1] * extent[2]; }

inline constexpr std::size_t tensor_map_bytes = 128;
inline constexpr std::size_t texture_alignment = 512;

struct TensorMap {
  std::vector<std::uint32_t> box;  // outermost axis first, like a shape
  std::uint32_t swizzle = 0;       // in bytes
};

struct Texture {
  enum class Address { wrap, clamp, mirror, border };  // in the driver's order

  std::vector<std::uint64_t> size;  // in texels, x first
  std::uint32_t channels = 1;
  bool is_array = false;  // otherwise it is linear memory, which only tex1Dfetch reads
  bool interpolates = false;
  Address address = Address::clamp;
  bool has_normalized_coordinates = false;
  bool reads_floats = false;
};

struct Argument {
  enum class Kind {
    buffer,
    null,
    number,     // a number without a type; the kernel's signature gives the type
    typed,      // {float: 0.5}
    structure,  // its fields are of any kind but `number`
    tensor_map,
    texture,
  };

  Kind kind = Kind::null;
  std::string text;          // the buffer's name, or a value for parse_value()
  std::uint64_t offset = 0;  // into the buffer, in items
  ElementType type = ElementType::i32;
  std::vector<Argument> fields;
  TensorMap tensor_map;
  Texture texture;

  bool is_view() const { return kind == Kind::tensor_map || kind == Kind::texture; }
};

// A `times`, which ends at the launch that holds it.
struct LaunchLoop {
  std::size_t launches = 1;
  std::uint64_t times = 1;
};

struct Launch {
  std::string kernel;  // as written in C++
  Extent block{1, 1, 1};
  // Each grid size is integer arithmetic that may use sm_count. A case's `threads` key is converted to a grid.
  std::array<std::string, 3> grid{"1", "1", "1"};
  std::vector<Argument> args;
  std::uint32_t shared = 0;
  std::optional<Extent> cluster;
  bool cooperative = false;
  std::vector<LaunchLoop> loops;  // innermost first
};

bool depends_on_sm_count(const std::vector<Launch>& launches);

// Returns the indices of the launches in the order in which they run, with each loop written out.
std::vector<std::size_t> launch_order(const std::vector<Launch>& launches);

// Returns the arguments that are not structs, and the fields of those that are.
std::vector<const Argument*> flat_arguments(const Launch& launch);

// Returns the alignment that the launches may expect of a buffer: that of cudaMalloc, or more for a texture.
std::size_t alignment_of(const std::string& buffer, const std::vector<Launch>& launches);

}  // namespace warpcheck
