description: A product of 512 × 512 matrices through shared memory. Small whole numbers keep it exact.
tags: timed
timed: true
source: |
  constexpr int n = 512, tile = 16;
  __global__ void product(const float* a, const float* b, float* c) {
    __shared__ float left[tile][tile], right[tile][tile];
    const int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * tile + x, row = blockIdx.y * tile + y;
    float sum = 0;
    for (int start = 0; start < n; start += tile) {
      left[y][x] = a[row * n + start + x];
      right[y][x] = b[(start + y) * n + column];
      __syncthreads();
      for (int k = 0; k < tile; ++k) sum += left[y][k] * right[k][x];
      __syncthreads();
    }
    c[row * n + column] = sum;
  }
buffers:
  a: {type: float, count: 512 * 512, expr: "i * 7 % 11 - 5"}
  b: {type: float, count: 512 * 512, expr: "i * 5 % 13 - 6"}
  c: {type: float, count: 512 * 512}
launch: {kernel: product, grid: [32, 32], block: [16, 16], args: [a, b, c]}
expect:
  c:
    code: |
      for (int at = 0; at < 512 * 512; ++at) {
        self[at] = 0;
        for (int k = 0; k < 512; ++k) self[at] += a[at / 512 * 512 + k] * b[k * 512 + at % 512];
      }
