#pragma once

#include <cstdint>
#include <string>

namespace warpcheck {

// warpcheck's own kernels are PTX, so that they need no toolkit and fit every GPU.
struct OwnKernel {
  std::string name;
  std::string ptx;
};

// Each of these takes one argument, the 32-bit word to fill with.

// Fills all of its dynamic shared memory. With the most that a block may have, each multiprocessor gets one block.
OwnKernel shared_poison_kernel();
// Fills at least this many bytes of each thread's stack. Launch as many threads as the GPU can hold at once.
OwnKernel local_poison_kernel(std::int64_t bytes);
// Allocates all that it can of the heap, fills it and frees it. Launch one block.
OwnKernel heap_poison_kernel();

}  // namespace warpcheck
