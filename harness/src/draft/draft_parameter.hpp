#pragma once

#include <optional>
#include <string>
#include <vector>

#include "draft/written_source.hpp"

namespace warpcheck {

// A type that a case can name: so many numbers of one element type, as float4 is four floats.
struct DraftNumbers {
  std::string scalar;
  std::int64_t lanes = 1;

  static std::optional<DraftNumbers> of(const std::string& type);
  ElementType element() const { return element_type_named(scalar).value(); }
};

struct DraftField {
  std::string name;
  DraftNumbers numbers;
};

// A kernel's parameter, as far as its compiled code and its source tell.
struct DraftParameter {
  enum class Kind { value, buffer, pointers, texture, tensor_map };

  Kind kind = Kind::value;
  std::string name;
  std::string type;  // without qualifiers and stars
  std::optional<DraftNumbers> numbers;
  std::vector<DraftField> fields;  // if it is a struct of such numbers
  bool is_written = false;
  bool typed_by_compiler = true;
  std::uint32_t size = 0;
  int texture_axes = 0;  // 0 for tex1Dfetch

  bool is_integer() const {
    return kind == Kind::value && numbers && numbers->lanes == 1 && !is_floating(numbers->element()) &&
           size >= sizeof(int);
  }
};

std::vector<DraftParameter> describe_parameters(const KernelInfo& kernel, const WrittenKernel& written,
                                                const WrittenSource& source);

}  // namespace warpcheck
