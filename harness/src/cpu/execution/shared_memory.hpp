#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cpu/execution/fenced_memory.hpp"

namespace warpcheck {

// The shared memory of the blocks that one host thread runs. Each block finds it poisoned.
class SharedMemory {
 public:
  // No GPU gives a block more bytes of shared memory than this.
  static constexpr std::size_t limit = 227 * 1024;
  // Each variable is aligned to this many bytes, and followed by at least this many guard bytes.
  static constexpr std::size_t gap = 256;

  // Allocates a static __shared__ variable. The kernel library keeps the address in thread-local storage, so it must
  // stay valid until the library is unloaded or the host thread ends.
  void* add_static(const char* name, std::size_t bytes);
  void* dynamic() const { return memory_.bytes().data(); }
  void forget_variables();
  bool has_variables() const { return !variables_.empty(); }

  void begin_launch(std::size_t dynamic_bytes, std::uint32_t poison) {
    dynamic_bytes_ = dynamic_bytes;
    poison_ = poison;
  }
  void poison();
  bool holds(const volatile void* address) const;
  // Describes the first variable whose guard bytes were overwritten, if there is one.
  std::optional<std::string> find_overrun() const;

 private:
  struct Variable {
    const char* name;
    std::span<std::byte> bytes;
  };

  static constexpr std::size_t statics_begin = limit + gap;

  // The dynamic shared memory comes first, followed by the static variables of every function that has run.
  FencedMemory memory_{64 << 20};
  std::size_t dynamic_bytes_ = 0;
  std::uint32_t poison_ = 0;
  std::size_t statics_end_ = statics_begin;
  std::vector<Variable> variables_;
};

}  // namespace warpcheck
