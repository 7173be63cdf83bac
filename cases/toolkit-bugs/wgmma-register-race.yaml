description: >-
  Each round's product discards the sums of the last, which may still be running, and an mma runs beside them. The
  inputs are small whole numbers from a hunt, so the expected sums are exact.
tags: [toolkit-bugs, "shape:async-copy+guard+mma+rounds+tensor+wgmma"]
archs: [sm_90a]
params:
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
repeat: 100
source: |
  __global__ void __launch_bounds__(128, 1) discard_sums(const unsigned* in, int* out) {
    __shared__ __align__(128) char tiles[3 * 2176];
    asm volatile(R"({
      .reg .b32 a<4>, d<8>, e<8>, b<4>, s, left, right, t, lane, row, word, round, next;
      .reg .b64 p, q; .reg .pred again, odd;
      mov.b32 round, 0; and.b32 lane, %3, 31; shl.b32 row, %3, 4; mad.lo.s32 word, lane, -12, row;
      mad.wide.u32 p, word, 1, %0;
      ld.global.b32 a0, [p]; ld.global.b32 a1, [p+128]; ld.global.b32 a2, [p+256]; ld.global.b32 a3, [p+384];
      mov.b32 d0, 0; mov.b32 d1, 0; mov.b32 d2, 0; mov.b32 d3, 0;
      mov.b32 d4, 0; mov.b32 d5, 0; mov.b32 d6, 0; mov.b32 d7, 0;
      mov.b32 e0, 0; mov.b32 e1, 0; mov.b32 e2, 0; mov.b32 e3, 0;
      mov.b32 e4, 0; mov.b32 e5, 0; mov.b32 e6, 0; mov.b32 e7, 0;
      mad.wide.u32 p, row, 1, %0; ld.global.v4.b32 {b0, b1, b2, b3}, [p+16];
      add.u32 s, %2, 2176; add.u32 t, s, row; st.shared.v4.b32 [t], {b0, b1, b2, b3};
      ld.global.v4.b32 {b0, b1, b2, b3}, [p+16];
      add.u32 s, %2, 4352; add.u32 t, s, row; st.shared.v4.b32 [t], {b0, b1, b2, b3};
    loop:
      add.u32 next, round, 1; setp.lt.u32 again, next, 2; and.b32 t, round, 1; setp.eq.u32 odd, t, 1;
      @!odd bra copy;
      rem.u32 t, round, 3; mad.lo.u32 s, t, 2176, %2; mad.lo.u32 t, lane, 4, s;
      ld.shared.b32 b0, [t]; ld.shared.b32 b1, [t+128];
      mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {e0, e1, e2, e3}, {a0, a2, a1, a3}, {b0, b1}, {e0, e1, e2, e3};
      ld.shared.b32 b0, [t+256]; ld.shared.b32 b1, [t+384];
      mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {e4, e5, e6, e7}, {a0, a2, a1, a3}, {b0, b1}, {e4, e5, e6, e7};
    copy:
      cp.async.commit_group; cp.async.wait_group 0;
      mad.lo.u32 t, round, 128, row; mad.wide.u32 p, t, 1, %0; add.u32 t, %2, row;
      cp.async.cg.shared.global [t], [p], 16;
      cp.async.commit_group; cp.async.wait_group 0;
      fence.proxy.async; bar.sync 0;
      wgmma.fence.sync.aligned;
      add.u32 t, round, 2; rem.u32 t, t, 3; mad.lo.u32 left, t, 2176, %2;
      add.u32 t, round, 1; rem.u32 t, t, 3; mad.lo.u32 right, t, 2176, %2;
      bfe.u32 t, left, 4, 14; mad.wide.u32 p, t, 1, 0x1000080000;
      bfe.u32 t, right, 4, 14; mad.wide.u32 q, t, 1, 0x1000080000;
      wgmma.mma_async.sync.aligned.m64n16k16.f32.f16.f16 {d0, d1, d2, d3, d4, d5, d6, d7}, p, q, 0, -1, 1, 0, 0;
      mov.b32 round, next; @again bra loop;
      wgmma.commit_group.sync.aligned;
      wgmma.wait_group.sync.aligned 0;
      mad.wide.u32 p, %3, 4, %1;
      cvt.rni.s32.f32 t, d0; st.global.b32 [p], t; cvt.rni.s32.f32 t, d1; st.global.b32 [p+512], t;
      cvt.rni.s32.f32 t, d2; st.global.b32 [p+1024], t; cvt.rni.s32.f32 t, d3; st.global.b32 [p+1536], t;
      cvt.rni.s32.f32 t, d4; st.global.b32 [p+2048], t; cvt.rni.s32.f32 t, d5; st.global.b32 [p+2560], t;
      cvt.rni.s32.f32 t, d6; st.global.b32 [p+3072], t; cvt.rni.s32.f32 t, d7; st.global.b32 [p+3584], t;
      add.u64 p, %1, 4096; mad.wide.u32 p, %3, 4, p;
      cvt.rni.s32.f32 t, e0; st.global.b32 [p], t; cvt.rni.s32.f32 t, e1; st.global.b32 [p+512], t;
      cvt.rni.s32.f32 t, e2; st.global.b32 [p+1024], t; cvt.rni.s32.f32 t, e3; st.global.b32 [p+1536], t;
      cvt.rni.s32.f32 t, e4; st.global.b32 [p+2048], t; cvt.rni.s32.f32 t, e5; st.global.b32 [p+2560], t;
      cvt.rni.s32.f32 t, e6; st.global.b32 [p+3072], t; cvt.rni.s32.f32 t, e7; st.global.b32 [p+3584], t;
    })" :: "l"(__cvta_generic_to_global(in)), "l"(__cvta_generic_to_global(out)),
           "r"(unsigned(__cvta_generic_to_shared(tiles))), "r"(threadIdx.x) : "memory");
  }
buffers:
  in: {type: unsigned, file: wgmma-register-race.in.npy}
  out: {type: int, count: 2048, fill: 0}
launch: {kernel: discard_sums, block: 128, args: [in, out]}
expect:
  out: {file: wgmma-register-race.out.npy}
known:
  - toolkit: ">=12.6, <=13.5"
    params: {ptxas: O3}
    why: ptxas keeps an address in a register of the sums, which the product of the round before then overwrites.
