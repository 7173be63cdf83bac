description: __CUDA_ARCH__ is undefined in host code, even in a function that is compiled for both sides.
tags: [compatibility]
source: |
  #include <cstdio>
  __host__ __device__ const char* side() {
  #ifdef __CUDA_ARCH__
    return "defined";
  #else
    return "undefined";
  #endif
  }
  __global__ void report() { printf("device: %s\n", side()); }
  int main() {
    report<<<1, 1>>>();
    cudaDeviceSynchronize();
    printf("host: %s\n", side());
  }
program:
  stdout: |
    device: defined
    host: undefined
