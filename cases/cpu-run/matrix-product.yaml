description: A matrix product in shared-memory tiles, with ragged edges, matches its own source on the CPU.
tags: [cpu-run]
source: |
  template <int Tile>
  __global__ void multiply(const float* a, const float* b, float* c, int rows, int inner, int columns) {
    __shared__ float left[Tile][Tile], right[Tile][Tile + 1];
    const int row = blockIdx.y * Tile + threadIdx.y, column = blockIdx.x * Tile + threadIdx.x;
    float sum = 0;
    for (int k0 = 0; k0 < inner; k0 += Tile) {
      const int ka = k0 + threadIdx.x, kb = k0 + threadIdx.y;
      left[threadIdx.y][threadIdx.x] = row < rows && ka < inner ? a[row * inner + ka] : 0;
      right[threadIdx.y][threadIdx.x] = kb < inner && column < columns ? b[kb * columns + column] : 0;
      __syncthreads();
      for (int k = 0; k < Tile; ++k) sum = fmaf(left[threadIdx.y][k], right[k][threadIdx.x], sum);
      __syncthreads();
    }
    if (row < rows && column < columns) c[row * columns + column] = sum;
  }
params:
  tile: [8, 32]
buffers:
  a: {type: float, count: [150, 203], random: [-1, 1]}
  b: {type: float, count: [203, 97], random: [-1, 1]}
  c: {type: float, count: [150, 97]}
launch: {kernel: "multiply<$tile>", threads: [97, 150, 1], block: [$tile, $tile, 1], args: [a, b, c, 150, 203, 97]}
expect:
  c: {ulp: 0}
