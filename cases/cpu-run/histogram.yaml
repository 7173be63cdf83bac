description: A histogram gathered in shared memory and merged by atomics matches its own source on the CPU.
tags: [cpu-run]
source: |
  __global__ void clear(unsigned* bins) { bins[threadIdx.x] = 0; }

  __global__ void count(const uchar4* pixels, int n, unsigned* bins) {
    __shared__ unsigned local[256];
    for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) local[bin] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
      const uchar4 pixel = __ldg(pixels + i);
      atomicAdd(&local[(pixel.x + 2 * pixel.y + pixel.z) / 4], pixel.w);
    }
    __syncthreads();
    for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) atomicAdd(&bins[bin], local[bin]);
  }
buffers:
  pixels: {type: uint8_t, count: [250000, 4], random: bits}
  bins: {type: unsigned, count: 256}
launch:
  - {kernel: clear, block: 256, args: [bins]}
  - {kernel: count, grid: 120, block: 96, args: [pixels, 250000, bins]}
