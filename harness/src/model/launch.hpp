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

struct Argument {
  enum class Kind {
    buffer,
    null,
    number,     // a number without a type; the kernel's signature gives the type
    typed,      // {float: 0.5}
    structure,  // its fields are of any kind but `number`
  };

  Kind kind = Kind::null;
  std::string text;          // the buffer's name, or a literal for parse_literal, with any arithmetic evaluated
  std::uint64_t offset = 0;  // into the buffer, in elements
  ElementType type = ElementType::i32;
  std::vector<Argument> fields;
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
};

bool depends_on_sm_count(const std::vector<Launch>& launches);

}  // namespace warpcheck
