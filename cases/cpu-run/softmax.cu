#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_runtime.h>

#include <cstdio>
#include <vector>

namespace cg = cooperative_groups;

template <class Combine>
__device__ float across_block(float value, Combine combine) {
  __shared__ float of_warp[32];
  const auto block = cg::this_thread_block();
  const auto warp = cg::tiled_partition<32>(block);
  value = cg::reduce(warp, value, combine);
  if (warp.thread_rank() == 0) of_warp[warp.meta_group_rank()] = value;
  block.sync();
  value = of_warp[0];
  for (unsigned w = 1; w < warp.meta_group_size(); ++w) value = combine(value, of_warp[w]);
  return value;
}

__global__ void __launch_bounds__(128) softmax(const float* __restrict__ x, float* __restrict__ y, int columns) {
  x += blockIdx.x * columns;
  y += blockIdx.x * columns;
  float greatest = -INFINITY;
  for (int i = threadIdx.x; i < columns; i += blockDim.x) greatest = fmaxf(greatest, x[i]);
  greatest = across_block(greatest, cg::greater<float>());
  float sum = 0;
  for (int i = threadIdx.x; i < columns; i += blockDim.x) sum += y[i] = expf(x[i] - greatest);
  sum = across_block(sum, cg::plus<float>());
  for (int i = threadIdx.x; i < columns; i += blockDim.x) y[i] /= sum;
}

int main() {
  std::vector<float> row{1, 2, 3};
  const size_t bytes = row.size() * sizeof(float);
  float* data = nullptr;
  cudaMalloc(&data, 2 * bytes);
  cudaMemcpy(data, row.data(), bytes, cudaMemcpyDefault);
  softmax<<<1, 128>>>(data, data + row.size(), row.size());
  const cudaError_t status = cudaMemcpy(row.data(), data + row.size(), bytes, cudaMemcpyDefault);
  std::printf("%g %g %g\n", row[0], row[1], row[2]);
  return status;
}
