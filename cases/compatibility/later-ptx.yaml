description: A fat binary that holds only PTX for a later architecture is refused, not compiled.
tags: [compatibility]
archs: [compute_100]
requires: {cc: "<10.0"}
files: [nothing.cu]
launch: {kernel: nothing}
expect_error: CUDA_ERROR_NO_BINARY_FOR_GPU
