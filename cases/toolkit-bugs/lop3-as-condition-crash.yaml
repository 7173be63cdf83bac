description: One lop3 decides whether another takes place. It only has to compile.
tags: [toolkit-bugs, "shape:branch+build+lop3", "shape:build+lop3+select"]
archs: [sm_90]
params:
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  __global__ void blend_if(const unsigned* x, unsigned* out) {
    x += 6 * threadIdx.x;
    unsigned condition, result = x[3];
    asm("lop3.b32 %0, %1, %2, %3, 0xca;" : "=r"(condition) : "r"(x[0]), "r"(x[1]), "r"(x[2]));
    if (condition > 0) asm("lop3.b32 %0, %0, %1, %2, 0xca;" : "+r"(result) : "r"(x[4]), "r"(x[5]));
    out[threadIdx.x] = result;
  }
known:
  - toolkit: ">=12.2, <=13.5"
    params: {ptxas: O3}
    cause: build
    why: ptxas crashes.
