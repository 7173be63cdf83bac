description: The error of __expf and __exp10f grows with the argument no faster than documented.
tags: [math]
params:
  fn, exact, slope, limit: [[expf, expl, 1.173, 87], [exp10f, exp10l, 2.97, 37]]
files: [functions.cu]
reference: {files: [exact.hpp]}
buffers:
  x: {type: float, count: 1048576, random: [-$limit, $limit]}
  y: {type: float, count: 1048576}
launch: {kernel: apply_fast_$fn, threads: 1048576, block: 256, args: [x, y]}
expect:
  y: {check: "exact::ulps(got[i], $exact(x[i])) <= 2 + floor(fabs($slope * x[i]))"}
