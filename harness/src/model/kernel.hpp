#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace warpcheck {

struct Parameter {
  std::uint32_t size = 0;
  std::string type;  // as the demangler writes it, "float const*"; empty for extern "C" and hand-written PTX
};

// Describes one kernel of a compiled image.
struct KernelInfo {
  std::string symbol;
  std::string name;  // "ns::scale<float, 4>"
  std::vector<Parameter> parameters;
  std::optional<std::int64_t> max_threads;  // from launch bounds
  // The remaining fields are known only for machine code, not for PTX.
  std::optional<std::int64_t> registers;
  std::optional<std::int64_t> spill_bytes;
  std::int64_t static_shared = 0;
  bool callees_use_stack = false;    // known of PTX too
  bool uses_scratch_memory = false;  // static shared memory or a stack; known of PTX too
  std::string code_hash;
};

}  // namespace warpcheck
