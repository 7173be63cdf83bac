description: --ftz=true turns subnormal float operands and results into zeros of the same sign, but not doubles.
tags: [math]
params:
  type, limit: [[float, 0x1p-124], [double, 0x1p-1020]]
files: [flags.cu]
flags: [--ftz=true]
reference:
  source: |
    #include <cmath>
    inline float flushed(float x) { return std::isnormal(x) ? x : std::copysign(0.0f, x); }
    inline double flushed(double x) { return x; }
buffers:
  x: {type: $type, count: 65536 + 1, random: [-$limit, $limit]}
  out: {type: $type, count: 65536}
launch: {kernel: "add<$type>", threads: 65536, block: 256, args: [x, out]}
expect:
  out: {expr: "flushed(flushed(x[i]) + flushed(x[i + 1]))"}
