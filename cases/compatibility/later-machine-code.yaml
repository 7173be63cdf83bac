description: Machine code for a later architecture is refused, not run.
tags: [compatibility]
archs: [sm_100]
requires: {cc: "<10.0"}
files: [nothing.cu]
launch: {kernel: nothing}
expect_error: CUDA_ERROR_NO_BINARY_FOR_GPU
