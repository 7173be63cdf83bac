description: A loop clears the sums of a wgmma that follows it, and nothing reads them. It only has to compile.
tags: [toolkit-bugs, "shape:build+rounds+tensor+wgmma"]
archs: [sm_90a]
params:
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  #include "warpgroup.cuh"
  __global__ void clear_then_multiply(unsigned rounds) {
    asm volatile(R"({
      .reg .b32 d<4>, round; .reg .pred again;
      mov.u32 round, 0;
    loop:
      mov.b32 d0, 0; mov.b32 d1, 0; mov.b32 d2, 0; mov.b32 d3, 0;
      add.u32 round, round, 1; setp.lt.u32 again, round, %1; @again bra loop;
      wgmma.fence.sync.aligned;
      wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {d0, d1, d2, d3}, %0, %0, 1, 1, 1, 0, 0;
      wgmma.commit_group.sync.aligned;
      wgmma.wait_group.sync.aligned 0;
    })" :: "l"(tile_of_ones()), "r"(rounds) : "memory");
  }
known:
  - toolkit: ">=12.0, <=13.5"
    params: {ptxas: O3}
    cause: build
    why: ptxas crashes.
