description: A negative short becomes a large unsigned number, which is greater than 0.
tags: [toolkit-bugs, "shape:divide+widen"]
params:
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  __global__ void divide_if(const short* a, const unsigned* b, unsigned* out) {
    const unsigned i = threadIdx.x;
    const short narrow = a[i] > 0 ? a[i] % a[i] : a[i];
    const unsigned divisor = narrow;
    out[i] = divisor > 0 ? b[i] / divisor : b[i];
  }
buffers:
  a: {type: short, values: [-12881]}
  b: {type: unsigned, values: [23745]}
  out: {type: unsigned, count: 1}
launch: {kernel: divide_if, args: [a, b, out]}
expect:
  out: {values: [0]}
