description: Each fast intrinsic is within its error of the value that it approximates.
tags: [cpu-run, intrinsics]
params:
  fn, ulp, abs:
    [[__expf, 128, 0], [__exp10f, 140, 0], [__logf, 3, 3.6e-7], [__log2f, 2, 2.4e-7], [__log10f, 3, 1.2e-7],
     [__fdividef, 2, 0], [__sinf, 0, 4.2e-7], [__cosf, 0, 4.2e-7], [__sincosf, 0, 4.2e-7], [__tanf, 0, 3e-6],
     [__powf, 512, 0]]
files: [math.cu]
buffers:
  corners: {type: float, count: 3 * 4096, random: edges}
  patterns: {type: float, count: 3 * 4096, random: bits}
  ordinary: {type: float, count: 3 * 4096, random: [-100, 100]}
  out: {type: float, count: [3, 4096]}
launch: {kernel: "check_${fn}", grid: [32, 3], block: 128, args: [corners, patterns, ordinary, out]}
expect:
  out: {ulp: $ulp, abs: $abs}
