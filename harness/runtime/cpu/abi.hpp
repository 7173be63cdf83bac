// What passes between warpcheck and a library built from a case's kernel source. A library may
// come from an older bundle, so any change here but a further service needs a new version.
#pragma once

#include <cstddef>
#include <cstdint>

namespace warpcheck {

inline constexpr std::uint32_t cpu_abi_version = 1;
inline constexpr const char* cpu_module_symbol = "warpcheck_module";
inline constexpr unsigned warp_lanes = 32;

struct CpuExtent {
  unsigned x, y, z;
};

struct SourceLine {
  const char* file;
  int line;
};

// One lane's part in a warp operation.
struct Lane {
  std::uint64_t value;
  std::uint64_t result;
  unsigned source;  // of a shuffle
};

// Sets the result of each lane in `present`, once all of them have arrived.
using CombineLanes = void (*)(Lane* lanes, unsigned present);

struct BarrierVotes {
  unsigned yes;
  unsigned threads;
};

enum class CpuStop : std::uint8_t { assertion, trap, launch_bounds };

// The executor's services. `thread` is the caller's rank in its block, and a call that takes it
// may run other threads before it returns.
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
  // Does not return.
  void (*stop)(unsigned thread, SourceLine at, CpuStop why, const char* text);
  // The thread has come to its kernel's closing brace, and not to a `return`.
  void (*reach_end)(unsigned thread, SourceLine brace, int first_line);
};

struct CpuBlock {
  const CpuServices* services;
  void* const* arguments;
  CpuExtent grid_size, block_size, index;
};

struct CpuParameter {
  std::size_t size;
  const char* mangled_type;
};

// A kernel or a variable. Entries form a list.
struct CpuEntry {
  const CpuEntry* next;
  const char* name;

  // Runs the block's threads in a plain loop from rank `first`. When one of them waits, the
  // executor starts another loop for the rest, and this one ends with that thread.
  void (*run_threads)(const CpuBlock& block, unsigned first);
  const CpuParameter* parameters;
  std::size_t parameter_count;

  void* address;
  std::size_t size;
};

struct CpuModule {
  std::uint32_t abi_version;
  const CpuEntry* entries;
};

}  // namespace warpcheck
