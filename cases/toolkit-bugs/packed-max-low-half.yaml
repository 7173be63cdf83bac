description: A packed 16-bit maximum keeps its constant when only the low half is stored. All of it is unsigned.
tags: [toolkit-bugs, "shape:narrow+packed-extreme"]
params:
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  __global__ void at_least_nine(const unsigned* x, unsigned short* out) {
    out[threadIdx.x] = static_cast<unsigned short>(__vmaxu2(x[threadIdx.x], 0x00070009u));
  }
buffers:
  x: {type: unsigned, values: [0, 8, 9, 10]}
  out: {type: uint16_t, count: 4}
launch: {kernel: at_least_nine, block: 4, args: [x, out]}
expect:
  out: {values: [9, 9, 9, 10]}
known:
  - toolkit: ">=12.0, <=12.2"
    arch: sm_90
    params: {ptxas: O3}
    why: ptxas loses the low half of the constant.
