// A computation that keeps 96 values alive, so that it needs more than 64 registers or has to spill.
#pragma once

#ifdef __CUDACC__
__device__ __forceinline__
#else
inline
#endif
    unsigned
    stir(const unsigned* in, int rounds) {
  unsigned v[96];
#pragma unroll
  for (int k = 0; k < 96; ++k) v[k] = in[k * 1024];
#pragma unroll 1
  for (int r = 0; r < rounds; ++r) {
#pragma unroll
    for (int k = 0; k < 96; ++k) v[k] = v[k] * v[(k + 7) % 96] + 1;
  }
  unsigned sum = 0;
#pragma unroll
  for (int k = 0; k < 96; ++k) sum += v[k];
  return sum;
}
