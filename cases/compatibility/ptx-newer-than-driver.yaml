description: PTX from a toolkit that is newer than the driver is refused, even for an old architecture.
tags: [compatibility]
archs: [compute_75]
requires: {toolkit: ">=13.1", driver: "<590"}
files: [nothing.cu]
launch: {kernel: nothing}
expect_error: CUDA_ERROR_UNSUPPORTED_PTX_VERSION
