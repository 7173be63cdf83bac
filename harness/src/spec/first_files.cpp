#include "spec/draft.hpp"

namespace warpcheck {

std::string_view first_config() {
  return R"(# warpcheck's settings. Paths are relative to this file, and flags on the command line override it.

# The folders that hold case files.
cases: [cases]

# auto is every CUDA toolkit that is installed. Or list versions and paths: [12.4, /opt/cuda-13.0]
toolkits: auto

# native is machine code for each GPU here. Or list targets: [sm_90, compute_80, sm_75+compute_80]
archs: [native]

# auto is every GPU, or the CPU where there is none. In CI write gpu, so that a missing GPU is an error.
devices: auto

# Where every result is kept.
database: warpcheck.db
)";
}

std::string_view first_case() {
  return R"yaml(description: Each element of y becomes a * x + y, rounded once.

# The case runs once for each value, which $n stands for.
params:
  n: [1, 1000]

# Inline CUDA C++. To test a file of your own, write instead: files: [../src/kernels.cu]
source: |
  __global__ void saxpy(int n, float a, const float* x, float* y) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = fmaf(a, x[i], y[i]);
  }

# A buffer with no values is an output, and the kernel must write all of it.
buffers:
  x: {type: float, count: $n, random: [-1, 1]}
  y: {type: float, count: $n, random: [-1, 1]}

launch: {kernel: saxpy, threads: $n, block: 256, args: [$n, 2.5, x, y]}

# C++ for element i, computed on the CPU from the inputs. The comparison is exact unless ulp, abs or rel is given.
expect:
  y: {expr: "fmaf(2.5f, x[i], y[i])"}
)yaml";
}

}  // namespace warpcheck
