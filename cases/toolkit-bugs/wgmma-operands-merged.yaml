description: >-
  Two products of a loop take one matrix from registers, and a third takes another that the loop transposes. The inputs
  are small whole numbers from a hunt, so the expected sums are exact.
tags: [toolkit-bugs, "shape:exchange+rounds+tensor+wgmma", "shape:guard+ldmatrix+rounds+tensor+wgmma"]
archs: [sm_90a]
params:
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  __global__ void __launch_bounds__(128, 1) two_operands(const unsigned* in, int* out, unsigned rounds) {
    __shared__ __align__(128) char tile[2176];
    asm volatile(R"({
      .reg .b32 a<4>, x<4>, y<4>, d<4>, b<4>, t, lane, row, word, round, next; .reg .b64 p, q; .reg .pred again;
      mov.b32 round, 0; and.b32 lane, %4, 31; shl.b32 row, %4, 4; mad.lo.s32 word, lane, -12, row;
      mad.wide.u32 p, word, 1, %0;
      ld.global.b32 a0, [p+112]; ld.global.b32 a1, [p+240]; ld.global.b32 a2, [p+368]; ld.global.b32 a3, [p+496];
      ld.global.b32 x0, [p]; ld.global.b32 x1, [p+128]; ld.global.b32 x2, [p+256]; ld.global.b32 x3, [p+384];
      mov.b32 d0, 0; mov.b32 d1, 0; mov.b32 d2, 0; mov.b32 d3, 0;
      mad.wide.u32 p, row, 1, %0; ld.global.v4.b32 {b0, b1, b2, b3}, [p];
      add.u32 t, %3, row; st.shared.v4.b32 [t], {b0, b1, b2, b3};
    loop:
      add.u32 next, round, 1; setp.lt.u32 again, next, %2;
      fence.proxy.async; bar.sync 0;
      wgmma.wait_group.sync.aligned 0;
      wgmma.fence.sync.aligned;
      rem.u32 t, round, 1; mad.lo.u32 t, t, 2176, %3; bfe.u32 t, t, 4, 14; mad.wide.u32 q, t, 1, 0x1000080000;
      wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {d0, d1, d2, d3}, {a0, a2, a1, a3}, q, 1, 1, 1, 0;
      wgmma.commit_group.sync.aligned;
      movmatrix.sync.aligned.m8n8.trans.b16 y0, x0; movmatrix.sync.aligned.m8n8.trans.b16 y1, x1;
      movmatrix.sync.aligned.m8n8.trans.b16 y2, x2; movmatrix.sync.aligned.m8n8.trans.b16 y3, x3;
      mov.b32 round, next; @again bra loop;
      wgmma.fence.sync.aligned;
      bfe.u32 t, %3, 4, 14; mad.wide.u32 q, t, 1, 0x1000080000;
      wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {d0, d1, d2, d3}, {y0, y2, y1, y3}, q, 1, 1, 1, 0;
      wgmma.commit_group.sync.aligned;
      wgmma.wait_group.sync.aligned 0;
      mad.wide.u32 p, %4, 4, %1;
      cvt.rni.s32.f32 t, d0; st.global.b32 [p], t; cvt.rni.s32.f32 t, d1; st.global.b32 [p+512], t;
      cvt.rni.s32.f32 t, d2; st.global.b32 [p+1024], t; cvt.rni.s32.f32 t, d3; st.global.b32 [p+1536], t;
    })" :: "l"(__cvta_generic_to_global(in)), "l"(__cvta_generic_to_global(out)), "r"(rounds),
           "r"(unsigned(__cvta_generic_to_shared(tile))), "r"(threadIdx.x) : "memory");
  }
buffers:
  in: {type: unsigned, file: wgmma-operands-merged.in.npy}
  out: {type: int, count: 512, fill: 0}
launch: {kernel: two_operands, block: 128, args: [in, out, 2]}
expect:
  out: {file: wgmma-operands-merged.out.npy}
known:
  - toolkit: ">=12.0, <=13.0"
    params: {ptxas: O3}
    why: ptxas keeps both matrices in the same registers, so the second round multiplies the transposed one.
