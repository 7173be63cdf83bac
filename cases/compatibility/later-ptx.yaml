description: PTX for a later architecture is refused, not compiled.
tags: [compatibility]
archs: [compute_100]
requires: {cc: "<10.0", toolkit: "<=13.0", driver: ">=580"}
files: [nothing.cu]
launch: {kernel: nothing}
expect_error: CUDA_ERROR_INVALID_PTX
