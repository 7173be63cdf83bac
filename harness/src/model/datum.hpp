#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "model/element_type.hpp"
#include "support/errors.hpp"
#include "support/hash.hpp"

namespace warpcheck {

// C++ code from a case file. `at` is the position of its first line, so that compiler errors can point into the YAML.
struct Code {
  std::string text;
  Position at;
};

// A compiled formula that reads no data, and so can give any stretch of its values by itself.
struct OnDemand {
  std::string function;
  std::string label;
  int cuda_arch = 0;
  double timeout = 0;
  Digest identity;  // covers all that the values depend on
  std::filesystem::path cache;
};

// Where the values of an input or an expectation come from.
struct ValueSource {
  enum class Kind { none, values, fill, uniform, bits, edges, file, expr, code, stored, normal, run, on_demand };

  Kind kind = Kind::none;
  // Packed elements: the list for `values`, one for `fill` and two bounds for `uniform`. `normal` has two doubles.
  std::string literals;
  std::uint64_t stream = 0;    // for the random kinds: random_stream(seed, name)
  std::filesystem::path file;  // absolute: a .npy file, raw packed elements for `stored`, a library for `on_demand`
  Code code;
  OnDemand on_demand;

  // Returns whether the values come from C++ code, which needs the host compiler.
  bool is_computed() const { return kind == Kind::expr || kind == Kind::code || kind == Kind::run; }
};

// If no field is set, the comparison is exact.
struct Tolerance {
  std::optional<std::uint64_t> ulp;
  std::optional<double> abs;
  std::optional<double> rel;

  std::optional<double> nmse;  // bounds the whole datum, where the others bound each element

  bool bounds_elements() const { return ulp || abs || rel; }
  bool is_exact() const { return !bounds_elements() && !nmse; }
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
  ValueSource mask;        // one bool for each element, set once `where` has been evaluated
  bool is_golden = false;  // --update-golden writes the file of `values`, which may not exist yet
  bool is_deterministic = false;
};

// Names a place within a datum, by the datum's index.
struct DatumPlace {
  std::size_t datum = 0;
  std::uint64_t offset = 0;  // in bytes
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

  // A buffer of structs is a datum of bytes, whose last axis spans one struct. Each field is a datum of its own, such
  // as "q.scale", which is generated and checked like any other. The worker copies the fields in and out around the
  // launches.
  std::vector<DatumPlace> fields;  // with their offsets in the struct
  std::size_t struct_axes = 0;     // in a field, how many of its axes belong to the buffer of structs
  // In the table of an argument `pointers`, the places whose addresses it holds.
  std::vector<DatumPlace> pointers;
  // This is set for a symbol without values that `reference.run` has taken to be zeros.
  bool must_start_as_zeros = false;

  bool is_output() const { return space == Space::buffer && initial.kind == ValueSource::Kind::none; }
  std::uint64_t bytes() const { return count * size_of(type); }
  // An item is what a pointer to this datum steps over: an element, or a whole struct.
  std::uint64_t item_bytes() const { return fields.empty() ? size_of(type) : shape.back(); }
  std::uint64_t items() const { return bytes() / item_bytes(); }
  bool is_field() const { return struct_axes > 0; }
  // No kernel gets the address of a field's own array, and the driver places the symbols.
  bool has_fences() const { return space == Space::buffer && !is_field(); }
  // Returns whether `initial` gives the values, which it does not for an output, for structs or for pointers.
  bool has_own_values() const { return initial.kind != ValueSource::Kind::none && fields.empty() && pointers.empty(); }
  // Returns "q" for the field "q.scale", and the datum's own name otherwise.
  std::string buffer_name() const { return name.substr(0, name.find('.')); }
};

inline std::uint64_t total_bytes(const std::vector<Datum>& data) {
  std::uint64_t bytes = 0;
  for (const Datum& datum : data) bytes += datum.bytes();
  return bytes;
}

}  // namespace warpcheck
