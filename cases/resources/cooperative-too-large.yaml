description: A cooperative launch whose blocks cannot all be resident is refused, where it could otherwise deadlock.
tags: [resources]
files: [grid-sync.cu]
launch: {kernel: reverse, grid: sm_count * 64, block: 128, cooperative: true, args: [null, null, null, 0]}
expect_error: CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE
