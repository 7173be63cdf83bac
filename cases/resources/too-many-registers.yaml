description: Without launch bounds, a kernel that takes over 64 registers is refused a block of 1024 threads.
tags: [resources]
files: [stir.cu]
buffers:
  in: {type: unsigned, count: [96, 1024], random: bits}
  out: {type: unsigned, count: 1024}
launch: {kernel: unbounded, block: 1024, args: [in, out, 3]}
expect_error: CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES
