description: A byte that is extracted with its sign is a large number when it is read as unsigned.
tags: [toolkit-bugs, "shape:bit-field+saturate", "shape:bit-field+float-convert"]
params:
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  __global__ void saturate(const int* x, int* out) {
    int field;
    asm("bfe.s32 %0, %1, 24, 8;" : "=r"(field) : "r"(x[threadIdx.x]));
    asm("cvt.sat.s8.u32 %0, %1;" : "=r"(out[threadIdx.x]) : "r"(field));
  }
buffers:
  x: {type: int, values: [-65536]}
  out: {type: int, count: 1}
launch: {kernel: saturate, args: [x, out]}
expect:
  out: {values: [127]}
known:
  - toolkit: ">=12.0, <=13.5"
    arch: sm_90
    params: {ptxas: O3}
    why: ptxas converts the byte as a signed number.
  - driver: ">=580, <=595"
    arch: compute_*
    cc: "9.0"
    params: {ptxas: O3}
    why: The driver's compiler has the same bug.
