description: The low word of a widening multiply by -1 feeds a high multiply. It only has to compile.
tags: [toolkit-bugs, "shape:build+high-product+wide-product"]
archs: [sm_90]
params:
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  __global__ void high_of_low(int n, unsigned* out) {
    int low;
    asm("{ .reg .s64 w; .reg .s32 h; mul.wide.s32 w, %1, -1; mov.b64 {%0, h}, w; }" : "=r"(low) : "r"(n));
    const unsigned high = __mulhi(n, low);
    out[threadIdx.x] = high >= threadIdx.x ? 11u : 22u;
  }
known:
  - toolkit: [">=12.1, <=12.6", ">=13.1, <=13.3"]
    params: {ptxas: O3}
    cause: build
    why: ptxas crashes (SemiAnalysisAI/FuzzX m023).
