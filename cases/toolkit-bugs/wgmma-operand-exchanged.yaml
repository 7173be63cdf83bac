description: A register that a finished product has read is transposed twice, and so keeps its value.
tags: [toolkit-bugs, "shape:exchange+tensor+wgmma", "shape:exchange+rounds+tensor+wgmma"]
archs: [sm_90a]
params:
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  #include "warpgroup.cuh"
  __global__ void transpose_twice(const uint4* x, uint4* out) {
    asm volatile(R"({
      .reg .b32 a<4>, d<4>;
      ld.v4.b32 {a0, a1, a2, a3}, [%1];
      mov.b32 d0, 0; mov.b32 d1, 0; mov.b32 d2, 0; mov.b32 d3, 0;
      wgmma.fence.sync.aligned;
      wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {d0, d1, d2, d3}, {a0, a1, a2, a3}, %0, 1, 1, 1, 0;
      wgmma.commit_group.sync.aligned;
      wgmma.wait_group.sync.aligned 0;
      movmatrix.sync.aligned.m8n8.trans.b16 a0, a0;
      movmatrix.sync.aligned.m8n8.trans.b16 a0, a0;
      st.v4.b32 [%2], {a0, a1, a2, a3};
    })" :: "l"(tile_of_ones()), "l"(x + threadIdx.x), "l"(out + threadIdx.x) : "memory");
  }
buffers:
  x: {type: unsigned, count: 512, random: bits}
  out: {type: unsigned, count: 512}
launch: {kernel: transpose_twice, block: 128, args: [x, out]}
expect:
  out: {expr: "x[i]"}
known:
  - toolkit: ">=13.3, <=13.5"
    params: {ptxas: O3}
    why: After ptxas has optimised the code, the register ends with another value.
