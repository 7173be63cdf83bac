description: Two sums of a product that nothing reads are overwritten after the wait, and then hold their new values.
tags: [toolkit-bugs, "shape:arithmetic+tensor+wgmma", "shape:mma+tensor+wgmma"]
archs: [sm_90a]
params:
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  #include "warpgroup.cuh"
  __global__ void overwrite(const int* x, float2* out) {
    asm volatile(R"({
      .reg .b32 d<8>;
      mov.b32 d0, 0; mov.b32 d1, 0; mov.b32 d2, 0; mov.b32 d3, 0;
      mov.b32 d4, 0; mov.b32 d5, 0; mov.b32 d6, 0; mov.b32 d7, 0;
      wgmma.fence.sync.aligned;
      wgmma.mma_async.sync.aligned.m64n16k16.f32.f16.f16 {d0, d1, d2, d3, d4, d5, d6, d7}, %0, %0, 1, 1, 1, 0, 0;
      wgmma.commit_group.sync.aligned;
      wgmma.wait_group.sync.aligned 0;
      cvt.rn.f32.s32 d0, %2; cvt.rn.f32.s32 d7, %2;
      bar.sync 0;
      st.f32 [%1], d0; st.f32 [%1+4], d7;
    })" :: "l"(tile_of_ones()), "l"(out + threadIdx.x), "r"(x[threadIdx.x]) : "memory");
  }
buffers:
  x: {type: int, count: 128, fill: 7}
  out: {type: float, count: 256}
launch: {kernel: overwrite, block: 128, args: [x, out]}
expect:
  out: {fill: 7}
known:
  - toolkit: ">=12.0, <=13.1"
    params: {ptxas: O3}
    why: ptxas loses the second assignment, and stores a register that holds something else.
