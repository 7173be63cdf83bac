#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cpu/execution/fenced_memory.hpp"

namespace warpcheck {

// The shared memory of the blocks that one host thread runs. Each block finds it poisoned, so a read of unwritten
// memory gives the same wrong value on every run.
class SharedMemory {
 public:
  // The most that any GPU gives a block.
  static constexpr std::size_t limit = 227 * 1024;
  // Both the alignment of a variable and the least gap after it.
  static constexpr std::size_t gap = 256;

  // The library keeps the addresses that it is given in thread-local storage, so they must stay good until that goes.
  void* add_static(const char* name, std::size_t bytes);
  void* dynamic() const { return memory_.bytes().data(); }
  void forget_variables();

  void set_dynamic_size(std::size_t bytes) { dynamic_bytes_ = bytes; }
  void poison();
  bool holds(const volatile void* address) const;
  // Describes a variable past whose end something was written.
  std::optional<std::string> find_overrun() const;

 private:
  struct Variable {
    const char* name;
    std::span<std::byte> bytes;
  };

  static constexpr std::size_t statics_begin = limit + gap;

  // Dynamic memory, then the variables of every function that has run.
  FencedMemory memory_{64 << 20};
  std::size_t dynamic_bytes_ = 0;
  std::size_t statics_end_ = statics_begin;
  std::vector<Variable> variables_;
};

}  // namespace warpcheck
