description: CUB's even histogram of 0.5, 1.5 ... 7.5 has one sample in each of eight bins. The control is __half.
tags: [toolkit-bugs]
requires: {cc: ">=8.0"}
params:
  T: [__nv_bfloat16, __half]
source: |
  #include <cuda_bf16.h>
  #include <cuda_fp16.h>
  #include <cub/device/device_histogram.cuh>
  #include <cstdio>

  int main() {
    $T host[8], *samples;
    for (int i = 0; i < 8; ++i) host[i] = $T(i + 0.5f);
    int counts[8], *bins;
    cudaMalloc(&samples, sizeof host);
    cudaMalloc(&bins, sizeof counts);
    cudaMemcpy(samples, host, sizeof host, cudaMemcpyHostToDevice);
    void* scratch = nullptr;
    size_t bytes = 0;
    cub::DeviceHistogram::HistogramEven(scratch, bytes, samples, bins, 9, $T(0.f), $T(8.f), 8);
    cudaMalloc(&scratch, bytes);
    cub::DeviceHistogram::HistogramEven(scratch, bytes, samples, bins, 9, $T(0.f), $T(8.f), 8);
    cudaMemcpy(counts, bins, sizeof counts, cudaMemcpyDeviceToHost);
    for (int count : counts) printf("%d", count);
  }
program: {stdout: "11111111"}
known:
  - toolkit: ">=13.1.115, <=13.5"
    params: {T: __nv_bfloat16}
    cause: stdout
    why: CUB stores the scale of the bins as a reciprocal for bfloat16, and reads it as a fraction.
  - toolkit: ">=13.1.115, <=13.5"
    params: {T: __nv_bfloat16}
    cause: cuda_error
    why: The wrong scale can also lead to a bin outside the histogram.
