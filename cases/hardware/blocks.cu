// Weights in blocks of 32 bytes that share a scale, as language models keep them. A warp works on one block at a time.
#include <cuda_fp16.h>

struct Block {
  __half scale;
  __half largest;
  signed char values[32];
};

__global__ void quantise(const float* x, Block* blocks) {
  const float value = x[32 * blockIdx.x + threadIdx.x];
  float largest = fabsf(value);
  for (int step = 16; step > 0; step /= 2) largest = fmaxf(largest, __shfl_xor_sync(~0U, largest, step));
  blocks[blockIdx.x].values[threadIdx.x] = __float2int_rn(value / (largest / 127));
  if (threadIdx.x > 0) return;
  blocks[blockIdx.x].scale = largest / 127;
  blocks[blockIdx.x].largest = largest;
}

void quantise_on_cpu(const float* x, Block* blocks, int count) {
  for (Block* block = blocks; block < blocks + count; ++block, x += 32) {
    float largest = 0;
    for (int j = 0; j < 32; ++j) largest = fmaxf(largest, fabsf(x[j]));
    for (int j = 0; j < 32; ++j) block->values[j] = lrintf(x[j] / (largest / 127));
    block->scale = largest / 127;
    block->largest = largest;
  }
}

// Each thread takes one block of a row, four bytes at a time.
__global__ void multiply(const Block* rows, const Block* vector, float* y) {
  const Block& a = rows[32 * blockIdx.x + threadIdx.x];
  const Block& b = vector[threadIdx.x];
  int dot = 0;
#if __CUDA_ARCH__ >= 610
  for (int j = 0; j < 8; ++j) dot = __dp4a(((const int*)a.values)[j], ((const int*)b.values)[j], dot);
#else
  for (int j = 0; j < 32; ++j) dot += a.values[j] * b.values[j];
#endif
  float sum = float(a.scale) * float(b.scale) * dot;
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0U, sum, step);
  if (threadIdx.x == 0) y[blockIdx.x] = sum;
}
