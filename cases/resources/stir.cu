#include "stir.hpp"

__global__ void unbounded(const unsigned* in, unsigned* out, int rounds) {
  out[threadIdx.x] = stir(in + threadIdx.x, rounds);
}

__global__ void __launch_bounds__(1024) bounded(const unsigned* in, unsigned* out, int rounds) {
  out[threadIdx.x] = stir(in + threadIdx.x, rounds);
}
