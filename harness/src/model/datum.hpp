#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "model/element_type.hpp"
#include "support/errors.hpp"

namespace warpcheck {

// C++ code from a case file. `at` is the position of its first line, so that compiler errors can point into the YAML.
struct Code {
  std::string text;
  Position at;
};

// Where the values of an input or an expectation come from.
struct ValueSource {
  enum class Kind { none, values, fill, uniform, bits, edges, file, expr, code, stored };

  Kind kind = Kind::none;
  std::string literals;        // packed elements: the list for `values`, one for `fill`, two bounds for `uniform`
  std::uint64_t stream = 0;    // for the random kinds: random_stream(seed, name)
  std::filesystem::path file;  // absolute: a .npy file for `file`, or raw packed elements for `stored`
  Code code;

  // Returns whether the values come from C++ code, which needs the host compiler.
  bool is_computed() const { return kind == Kind::expr || kind == Kind::code; }
};

// If no field is set, the comparison is exact.
struct Tolerance {
  std::optional<std::uint64_t> ulp;
  std::optional<double> abs;
  std::optional<double> rel;

  bool is_exact() const { return !ulp && !abs && !rel; }
};

// What a datum must hold after the launches.
struct Expectation {
  enum class Kind {
    unchanged,  // an input or symbol that `expect` does not list
    ignored,
    values,
    check,
    cpu_run,  // the values that the kernel's own source computes on the CPU
  };

  Kind kind = Kind::unchanged;
  ValueSource values;
  Code check;
  std::optional<Code> where;
  Tolerance tolerance;
  ValueSource mask;  // one bool for each element, set once `where` has been evaluated
};

// A buffer or a symbol.
struct Datum {
  enum class Space { buffer, symbol };

  std::string name;
  Space space = Space::buffer;
  ElementType type = ElementType::i32;
  std::string type_name;  // as written: `long long` and `int64_t` differ in C++
  std::vector<std::uint64_t> shape;
  std::uint64_t count = 0;
  ValueSource initial;  // if its kind is `none`, a buffer is poisoned and a symbol keeps its initialiser
  Expectation expect;

  bool is_output() const { return space == Space::buffer && initial.kind == ValueSource::Kind::none; }
  std::uint64_t bytes() const { return count * size_of(type); }
};

}  // namespace warpcheck
