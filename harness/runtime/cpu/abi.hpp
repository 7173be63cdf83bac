// This is the binary interface between warpcheck and a library built from a case's kernel source. A library may come
// from an older bundle, so a change here may only append fields, and needs a new cpu_abi_version.
#pragma once

#include <cstddef>
#include <cstdint>

namespace warpcheck {

inline constexpr std::uint32_t cpu_abi_version = 3;
inline constexpr const char* cpu_module_symbol = "warpcheck_module";
inline constexpr unsigned warp_lanes = 32;

struct CpuExtent {
  unsigned x, y, z;
};

struct SourceLine {
  const char* file;
  int line;
};

// One lane's input to a warp operation, and its result.
struct Lane {
  std::uint64_t value;
  std::uint64_t result;
  unsigned source;  // the lane that a shuffle reads from
};

// Sets the result of each lane in `present`, once all of them have arrived.
using CombineLanes = void (*)(Lane* lanes, unsigned present);

struct BarrierVotes {
  unsigned yes;
  unsigned threads;
};

enum class CpuStop : std::uint8_t { assertion, trap, launch_bounds };

// The functions of warpcheck that a kernel library calls. `thread` is the caller's rank (its linear index) in its
// block, and a call that takes it may run other threads before it returns.
struct CpuServices {
  BarrierVotes (*meet_block)(unsigned thread, SourceLine at, bool vote);
  std::uint64_t (*meet_warp)(unsigned thread, SourceLine at, unsigned mask, CombineLanes combine, Lane lane);
  unsigned (*active_lanes)(unsigned thread, SourceLine at);
  void (*yield)(unsigned thread);
  // Returns once every earlier block has ended.
  void (*take_turn)();
  bool (*is_shared)(const volatile void* address);
  void* (*static_shared)(const char* name, std::size_t bytes);
  void* (*dynamic_shared)();
  // Ends the block with a fault, and does not return.
  void (*stop)(unsigned thread, SourceLine at, CpuStop why, const char* text);
  // Reports that the thread reached its kernel's closing brace, instead of leaving through a `return`.
  void (*reach_end)(unsigned thread, SourceLine brace, int first_line);
  std::uint32_t (*local_poison)();
};

struct CpuEntry;

struct CpuBlock {
  const CpuServices* services;
  void* const* arguments;
  CpuExtent grid_size, block_size, index;
  const CpuEntry* kernel;
};

struct CpuParameter {
  std::size_t size;
  const char* mangled_type;
};

// Describes one exported kernel or variable. The entries of a library form a linked list.
struct CpuEntry {
  const CpuEntry* next;
  const char* name;

  // Runs the block's threads in a plain loop, starting at rank `first`. If one of them waits, warpcheck starts another
  // loop for the remaining threads, and this call returns as soon as the thread that waited ends.
  void (*run_threads)(const CpuBlock& block, unsigned first);
  const CpuParameter* parameters;
  std::size_t parameter_count;

  void* address;
  std::size_t size;

  void (*function)();  // the kernel itself; only the library reads this
};

struct CpuModule {
  std::uint32_t abi_version;
  const CpuEntry* entries;
};

}  // namespace warpcheck
