#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "device/cpu/fenced_memory.hpp"

namespace warpcheck {

// The shared memory of the blocks that one host thread runs. Each block finds it poisoned, so a read of unwritten
// memory gives the same wrong value on every run.
class SharedMemory {
 public:
  // The most that any GPU gives a block.
  static constexpr std::size_t limit = 227 * 1024;

  void begin_launch(std::size_t dynamic_bytes);
  // These two are called when the host thread first meets a declaration.
  void* add_static(const char* name, std::size_t bytes);
  void* add_dynamic();

  void poison();
  bool holds(const volatile void* address) const;
  // Describes a variable past whose end something was written.
  std::optional<std::string> find_overrun() const;

 private:
  struct Variable {
    const char* name;
    std::span<std::byte> bytes;
  };

  // Room for the variables of every function that a launch calls, and their gaps.
  FencedMemory memory_{4 * limit};
  std::size_t used_ = 0;
  std::vector<Variable> variables_;
  std::size_t dynamic_bytes_ = 0;
  void* dynamic_ = nullptr;
};

}  // namespace warpcheck
