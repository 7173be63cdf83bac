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
