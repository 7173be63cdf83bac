description: A sum that is converted before a product and after it has changed in between. The PTX manual allows an empty group.
tags: [toolkit-bugs, "shape:tensor+wgmma"]
archs: [sm_90a]
params:
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  #include "warpgroup.cuh"
  __global__ void before_and_after(int* before, int* after) {
    asm volatile(R"({
      .reg .b32 d<4>; .reg .s32 whole;
      mov.b32 d0, 0; mov.b32 d1, 0; mov.b32 d2, 0; mov.b32 d3, 0;
      wgmma.commit_group.sync.aligned;
      cvt.rni.s32.f32 whole, d0; st.s32 [%1], whole;
      wgmma.fence.sync.aligned;
      wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {d0, d1, d2, d3}, %0, %0, 1, 1, 1, 0, 0;
      wgmma.commit_group.sync.aligned;
      wgmma.wait_group.sync.aligned 0;
      cvt.rni.s32.f32 whole, d0; st.s32 [%2], whole;
    })" :: "l"(tile_of_ones()), "l"(before + threadIdx.x), "l"(after + threadIdx.x) : "memory");
  }
buffers:
  before: {type: int, count: 128}
  after: {type: int, count: 128}
launch: {kernel: before_and_after, block: 128, args: [before, after]}
expect:
  before: {fill: 0}
  after: {fill: 16}
known:
  - toolkit: ">=12.0, <=13.5"
    params: {ptxas: O3}
    why: ptxas stores the first conversion twice, and leaves out the product.
