description: A 16x16 tensor-core product of small whole numbers, which no order of summation can round, is exact.
tags: [warp]
archs: [sm_75+sm_80+sm_90+compute_90]
params:
  type, sum: [[__half, float], [int8_t, int]]
source: |
  #include <cstdint>
  #include <mma.h>
  template <class T, class Sum>
  __global__ void product(const int8_t* a, const int8_t* b, Sum* c) {
    using namespace nvcuda::wmma;
    __shared__ __align__(32) T staged[2][256];
    for (int i = threadIdx.x; i < 256; i += 32) staged[0][i] = T(float(a[i])), staged[1][i] = T(float(b[i]));
    __syncwarp();
    fragment<matrix_a, 16, 16, 16, T, row_major> left;
    fragment<matrix_b, 16, 16, 16, T, col_major> right;
    fragment<accumulator, 16, 16, 16, Sum> sum;
    fill_fragment(sum, 0);
    load_matrix_sync(left, staged[0], 16);
    load_matrix_sync(right, staged[1], 16);
    mma_sync(sum, left, right, sum);
    store_matrix_sync(c, sum, 16, mem_row_major);
  }
buffers:
  a: {type: int8_t, count: [16, 16], random: [-100, 100]}
  b: {type: int8_t, count: [16, 16], random: [-100, 100]}
  c: {type: $sum, count: [16, 16]}
launch: {kernel: "product<$type, $sum>", block: 32, args: [a, b, c]}
expect:
  c:
    code: |
      for (int n = 0; n < 256; ++n)
        for (int k = 0; k < 16; ++k) self[n] += a[n / 16 * 16 + k] * b[n % 16 * 16 + k];
