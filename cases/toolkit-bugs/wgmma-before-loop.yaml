description: One product before a loop and two in it add up to three.
tags: [toolkit-bugs, "shape:rounds+tensor+wgmma", "right:-O1"]
archs: [sm_90a]
params:
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  #include "warpgroup.cuh"
  __global__ void three_products(float4* out) {
    asm volatile(R"({
      .reg .f32 d<4>; .reg .u32 round; .reg .pred again;
      mov.f32 d0, 0.0; mov.f32 d1, 0.0; mov.f32 d2, 0.0; mov.f32 d3, 0.0; mov.u32 round, 0;
      wgmma.fence.sync.aligned;
      wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {d0, d1, d2, d3}, %0, %0, 1, 1, 1, 0, 0;
    loop:
      wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {d0, d1, d2, d3}, %0, %0, 1, 1, 1, 0, 0;
      wgmma.commit_group.sync.aligned;
      add.u32 round, round, 1; setp.lt.u32 again, round, 2; @again bra loop;
      wgmma.wait_group.sync.aligned 0;
      st.v4.f32 [%1], {d0, d1, d2, d3};
    })" :: "l"(tile_of_ones()), "l"(out + threadIdx.x) : "memory");
  }
buffers:
  out: {type: float, count: 512}
launch: {kernel: three_products, block: 128, args: [out]}
expect:
  out: {fill: 48}
known:
  - toolkit: ">=12.0, <=13.5"
    params: {ptxas: O3}
    why: ptxas leaves out one of the products when it unrolls the loop.
