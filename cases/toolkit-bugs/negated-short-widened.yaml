description: >-
  -(-32768) narrowed to short is -32768 again. The negation happens in int, where it cannot overflow, and the
  narrowing wraps.
tags: [toolkit-bugs, "shape:negate+widen", "shape:narrow+negate", "shape:add+not+widen"]
params:
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  __global__ void negate(const short* x, int* out) { out[threadIdx.x] = static_cast<short>(-x[threadIdx.x]); }
buffers:
  x: {type: short, values: [1, 32767, -32768]}
  out: {type: int, count: 3}
launch: {kernel: negate, block: 3, args: [x, out]}
expect:
  out: {values: [-1, -32767, -32768]}
known:
  - toolkit: ">=12.0, <=13.2"
    arch: sm_90
    params: {ptxas: O3}
    why: ptxas negates in 32 bits and skips the narrowing (llvm/llvm-project#160482, SemiAnalysisAI/FuzzX m057).
  - driver: ">=580, <=595"
    arch: compute_*
    cc: "9.0"
    params: {ptxas: O3}
    why: The driver's compiler has the same bug.
