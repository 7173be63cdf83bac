description: A lop3 that takes one value twice computes a | b, and its low byte meets that value again.
tags: [toolkit-bugs, "shape:lop3"]
params:
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  __global__ void mix(const unsigned* a, const unsigned* b, signed char* out) {
    const int i = threadIdx.x;
    unsigned either;
    asm("lop3.b32 %0, %1, %2, %3, 0xca;" : "=r"(either) : "r"(a[i]), "r"(a[i]), "r"(b[i]));
    out[i] = static_cast<signed char>(either) ^ static_cast<signed char>(a[i]);
  }
buffers:
  a: {type: unsigned, values: [1]}
  b: {type: unsigned, values: [1]}
  out: {type: signed char, count: 1}
launch: {kernel: mix, args: [a, b, out]}
expect:
  out: {values: [0]}
known:
  - toolkit: ">=12.0, <=13.3"
    arch: sm_90
    params: {ptxas: O3}
    why: ptxas merges the two instructions into one with a wrong truth table.
  - driver: ">=580, <=595"
    arch: compute_*
    cc: "9.0"
    params: {ptxas: O3}
    why: The driver's compiler has the same bug.
