// What the cases of wgmma share. Each is one block of PTX, since the front end may move a running product's registers.
#include <cstdint>

// Returns the descriptor of a tile of 64 by 16 halves that are all 1, so each element of its square is 16.
__device__ inline std::uint64_t tile_of_ones() {
  __shared__ __align__(128) uint4 tile[128];
  tile[threadIdx.x] = make_uint4(0x3c003c00, 0x3c003c00, 0x3c003c00, 0x3c003c00);
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  return __cvta_generic_to_shared(tile) >> 4 & 0x3fff | 0x1000080000;
}
