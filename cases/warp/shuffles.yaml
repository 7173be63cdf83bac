description: Each shuffle reads the documented lane, in a whole warp and in segments of eight.
tags: [warp, smoke]
params:
  shuffle, source_lane:
    - [indexed, "(lane * 5 + 3) % width"]
    - [up, "lane < 3 ? lane : lane - 3"]
    - [down, "lane + 3 < width ? lane + 3 : lane"]
    - [butterfly, "lane ^ 5"]
  type: [int, long long, float, double]
  width: [32, 8]
source: |
  #define KERNEL(name, intrinsic, operand)                                  \
    template <class T> __global__ void name(const T* in, T* out, int width) { \
      out[threadIdx.x] = intrinsic(~0u, in[threadIdx.x], operand, width);   \
    }
  KERNEL(indexed, __shfl_sync, threadIdx.x * 5 + 3)
  KERNEL(up, __shfl_up_sync, 3)
  KERNEL(down, __shfl_down_sync, 3)
  KERNEL(butterfly, __shfl_xor_sync, 5)
buffers:
  in: {type: $type, count: 128, random: bits}
  out: {type: $type, count: 128}
launch: {kernel: "$shuffle<$type>", block: 128, args: [in, out, $width]}
expect:
  out:
    code: |
      for (int t = 0, width = $width; t < 128; ++t) {
        const int lane = t % width;
        self[t] = in[t - lane + ($source_lane)];
      }
