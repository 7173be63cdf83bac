description: >-
  lgamma stays within its documented error. No bound holds around its negative zeros, so inputs there are mirrored.
tags: [math]
params:
  fn, type, ulp, low, high: [[lgammaf, float, 6, -10.001, -2.264], [lgamma, double, 4, -23.0001, -2.2637]]
files: [functions.cu]
buffers:
  any: {type: $type, count: 1048576, random: bits}
  usual: {type: $type, count: 262144, random: [-40, 40]}
  corner: {type: $type, count: 256, random: edges}
  x:
    type: $type
    count: 1048576 + 262144 + 256
    code: |
      auto next = self.begin();
      for (auto inputs : {any, usual, corner})
        for ($type v : inputs) *next++ = v >= $low && v <= $high ? -v : v;
  y: {type: $type, count: 1048576 + 262144 + 256}
launch: {kernel: apply_$fn, threads: 1048576 + 262144 + 256, block: 256, args: [x, y]}
expect:
  y: {expr: "lgammal(x[i])", ulp: $ulp}
