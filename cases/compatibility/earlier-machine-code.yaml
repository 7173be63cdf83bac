description: Machine code for an earlier major architecture is refused, not run.
tags: [compatibility]
archs: [sm_75]
requires: {cc: ">=8.0"}
files: [nothing.cu]
launch: {kernel: nothing}
expect_error: CUDA_ERROR_NO_BINARY_FOR_GPU
