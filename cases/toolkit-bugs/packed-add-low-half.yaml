description: A packed 16-bit add keeps its constant when only the low half is stored. All of it is unsigned.
tags: [toolkit-bugs, "shape:narrow+packed-add"]
params:
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  __global__ void bump(const unsigned* x, unsigned short* out) {
    out[threadIdx.x] = static_cast<unsigned short>(__vadd2(x[threadIdx.x], 0x00070009u));
  }
buffers:
  x: {type: unsigned, count: 256, random: bits}
  out: {type: uint16_t, count: 256}
launch: {kernel: bump, block: 256, args: [x, out]}
expect:
  out: {expr: "uint16_t(x[i] + 9)"}
known:
  - toolkit: ">=12.0, <=13.0"
    arch: sm_90
    params: {ptxas: O3}
    why: ptxas replaces the constant with 0 (triton-lang/triton#11581).
  - driver: ">=580, <=590"
    arch: compute_90
    cc: "9.0"
    params: {ptxas: O3}
    why: The driver's compiler has the same bug.
