// Two products c = a * transpose(b), whose tiles the tensor memory accelerator (TMA) brings into shared memory.
#include <cuda.h>
#include <cuda_fp16.h>

// A row of a tile is 128 bytes. The swizzle repeats after eight rows, so a tile starts at a multiple of 1,024 bytes.
struct alignas(1024) Tiles {
  __half a[64][64];
  __half b[8][64];
  unsigned long long barrier;
};

__device__ unsigned address_of(const void* shared) { return __cvta_generic_to_shared(shared); }

__device__ void start_copy(void* tile, const CUtensorMap* map, int column, int row, unsigned barrier) {
  asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];"
               :: "r"(address_of(tile)), "l"(map), "r"(column), "r"(row), "r"(barrier) : "memory");
}

__device__ void load_tiles(Tiles& tiles, const CUtensorMap* a, const CUtensorMap* b, int step) {
  const unsigned barrier = address_of(&tiles.barrier);
  if (threadIdx.x == 0 && step == 0) asm volatile("mbarrier.init.shared.b64 [%0], 1;" :: "r"(barrier) : "memory");
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  if (threadIdx.x == 0) {
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;"
                 :: "r"(barrier), "n"(sizeof tiles.a + sizeof tiles.b) : "memory");
    start_copy(tiles.a, a, 64 * step, 64 * blockIdx.y, barrier);
    start_copy(tiles.b, b, 64 * step, 8 * blockIdx.x, barrier);
  }
  for (unsigned done = 0; !done;) {
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
                 : "=r"(done) : "r"(barrier), "r"(step % 2) : "memory");
  }
}

// This is the layout in which wgmma leaves a thread's four sums.
__device__ int row_of(int sum) { return threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4 + sum / 2 * 8; }
__device__ int column_of(int sum) { return threadIdx.x % 4 * 2 + sum % 2; }

__device__ void store(const float (&sums)[4], float* c) {
  for (int n = 0; n < 4; ++n) c[(64 * blockIdx.y + row_of(n)) * 8 * gridDim.x + 8 * blockIdx.x + column_of(n)] = sums[n];
}

__device__ float unswizzled(const __half (*tile)[64], int row, int column) { return tile[row][column ^ row % 8 * 8]; }

__global__ void tma_product(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b, float* c, int k) {
  __shared__ Tiles tiles;
  float sums[4] = {};
  for (int step = 0; step < k / 64; ++step) {
    load_tiles(tiles, &a, &b, step);
    for (int n = 0; n < 4; ++n) {
      for (int j = 0; j < 64; ++j) sums[n] += unswizzled(tiles.a, row_of(n), j) * unswizzled(tiles.b, column_of(n), j);
    }
  }
  store(sums, c);
}

// The fields are the address, the 1,024 bytes from one group of eight rows to the next, and the 128-byte swizzle.
__device__ unsigned long long descriptor_of(const __half* tile) {
  return (address_of(tile) & 0x3ffff) >> 4 | (1024ULL >> 4) << 32 | 1ULL << 62;
}

// This one takes its tensor maps from global memory.
__global__ void wgmma_product(const CUtensorMap* a, const CUtensorMap* b, float* c, int k) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  __shared__ Tiles tiles;
  float sums[4] = {};
  for (int step = 0; step < k / 64; ++step) {
    load_tiles(tiles, a, b, step);
    for (int j = 0; j < 64; j += 16) {
      asm volatile("wgmma.fence.sync.aligned;"
                   "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %5, 1, 1, 1, 0, 0;"
                   "wgmma.commit_group.sync.aligned;"
                   "wgmma.wait_group.sync.aligned 0;"
                   : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                   : "l"(descriptor_of(&tiles.a[0][j])), "l"(descriptor_of(&tiles.b[0][j])) : "memory");
    }
  }
  store(sums, c);
#endif
}

void product_on_cpu(const __half* a, const __half* b, float* c, int m, int n, int k) {
  for (int i = 0; i < m * n; ++i) {
    double sum = 0;
    for (int j = 0; j < k; ++j) sum += float(a[i / n * k + j]) * float(b[i % n * k + j]);
    c[i] = sum;
  }
}
