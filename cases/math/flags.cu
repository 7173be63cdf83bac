// Kernels whose results depend on nvcc's floating-point flags.

#define KERNEL(name, ...)                                     \
  template <class T>                                          \
  __global__ void name(const T* x, T* out) {                  \
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x; \
    out[i] = __VA_ARGS__;                                     \
  }

KERNEL(multiply_add, x[i] * x[i + 1] + x[i + 2])
KERNEL(add, x[i] + x[i + 1])
KERNEL(divide, x[i] / x[i + 1])
KERNEL(reciprocal, 1 / x[i])
KERNEL(square_root, sqrt(x[i]))
KERNEL(sine, sin(x[i]))
