description: A warp waits for a flag, and then runs mma in a loop with two branches. It only has to compile.
tags: [toolkit-bugs, "shape:build+guard+mma+move+rounds+tensor"]
archs: [sm_90]
params:
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  __global__ void multiply_when_ready(const unsigned* ready, unsigned x, unsigned rounds, float4* out) {
    asm volatile(R"({
      .reg .b32 c<4>, d<4>, round, t; .reg .pred waits, even, again;
      mov.b32 c0, 0; mov.b32 c1, 0; mov.b32 c2, 0; mov.b32 c3, 0; mov.u32 round, 0;
    spin:
      ld.volatile.u32 t, [%0]; setp.eq.u32 waits, t, 0; @waits bra spin;
      bar.warp.sync -1;
    loop:
      and.b32 t, round, 1; setp.eq.u32 even, t, 0;
      { @even bra over; mov.b32 c0, d0; mov.b32 c1, d1; mov.b32 c2, d2; mov.b32 c3, d3; over: }
      { @even bra over; mov.b32 c0, 0; mov.b32 c1, 0; mov.b32 c2, 0; mov.b32 c3, 0; over: }
      mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {d0, d1, d2, d3}, {%1, %1}, {%1}, {c0, c1, c2, c3};
      add.u32 round, round, 1; setp.lt.u32 again, round, %2; @again bra loop;
      st.v4.f32 [%3], {d0, d1, d2, d3};
    })" :: "l"(ready + threadIdx.x), "r"(x), "r"(rounds), "l"(out + threadIdx.x) : "memory");
  }
known:
  - toolkit: ">=12.0, <=13.5"
    params: {ptxas: O3}
    cause: build
    why: ptxas crashes.
