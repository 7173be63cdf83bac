description: set gives -1 for true, which is not equal to 1.
tags: [toolkit-bugs, "shape:set"]
params:
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  __global__ void is_one(const int* a, const int* b, long long* out) {
    int mask;
    asm("set.lt.s32.s32 %0, %1, %2;" : "=r"(mask) : "r"(a[threadIdx.x]), "r"(b[threadIdx.x]));
    out[threadIdx.x] = static_cast<long long>(mask) == 1;
  }
buffers:
  a: {type: int, values: [1]}
  b: {type: int, values: [2]}
  out: {type: long long, count: 1}
launch: {kernel: is_one, args: [a, b, out]}
expect:
  out: {values: [0]}
known:
  - toolkit: ">=12.0, <=13.3"
    arch: sm_90
    params: {ptxas: O3}
    why: ptxas takes the mask to be 1.
  - driver: ">=580, <=595"
    arch: compute_*
    cc: "9.0"
    params: {ptxas: O3}
    why: The driver's compiler has the same bug.
