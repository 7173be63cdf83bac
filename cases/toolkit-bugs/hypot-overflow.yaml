description: hypot(DBL_MAX, 1) rounds to DBL_MAX, so it must not overflow. The double just below is the control.
tags: [toolkit-bugs]
params:
  side, x: [[largest, 0x1.fffffffffffffp1023], [next_largest, 0x1.ffffffffffffep1023]]
source: |
  __global__ void length(double x, double y, double* out) { *out = hypot(x, y); }
buffers:
  out: {type: double, count: 1}
launch: {kernel: length, args: [$x, 1.0, out]}
expect:
  out: {fill: $x, ulp: 2}
known:
  - toolkit: ">=12.0, <=13.5"
    params: {side: largest}
    why: The device library's hypot rounds up past the largest double, and returns infinity.
