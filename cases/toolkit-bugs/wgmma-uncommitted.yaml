description: A product is started before a wait for an earlier group, and is committed and waited for afterwards.
tags: [toolkit-bugs, "shape:tensor+wgmma", "shape:guard+rounds+tensor+wgmma"]
archs: [sm_90a]
params:
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  #include "warpgroup.cuh"
  __global__ void two_groups(float4* first, float4* second) {
    asm volatile(R"({
      .reg .b32 c<4>, d<4>;
      mov.b32 c0, 0; mov.b32 c1, 0; mov.b32 c2, 0; mov.b32 c3, 0;
      mov.b32 d0, 0; mov.b32 d1, 0; mov.b32 d2, 0; mov.b32 d3, 0;
      wgmma.fence.sync.aligned;
      wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {c0, c1, c2, c3}, %0, %0, 1, 1, 1, 0, 0;
      wgmma.commit_group.sync.aligned;
      wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {d0, d1, d2, d3}, %0, %0, 1, 1, 1, 0, 0;
      wgmma.wait_group.sync.aligned 0;
      st.v4.b32 [%1], {c0, c1, c2, c3};
      wgmma.commit_group.sync.aligned;
      wgmma.wait_group.sync.aligned 0;
      st.v4.b32 [%2], {d0, d1, d2, d3};
    })" :: "l"(tile_of_ones()), "l"(first + threadIdx.x), "l"(second + threadIdx.x) : "memory");
  }
buffers:
  first: {type: float, count: 512}
  second: {type: float, count: 512}
launch: {kernel: two_groups, block: 128, args: [first, second]}
expect:
  first: {fill: 16}
  second: {fill: 16}
known:
  - toolkit: ">=12.0, <=13.1"
    params: {ptxas: O3}
    why: ptxas leaves out the second product, and stores registers that hold something else.
