// A kernel NAME_MODE for each intrinsic __NAME_MODE.

#define KERNEL(name, T, Result, ...)                          \
  __global__ void name(const T* x, Result* out) {             \
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x; \
    out[i] = __##name(__VA_ARGS__);                           \
  }

#define MODES(name, ...)         \
  KERNEL(name##_rn, __VA_ARGS__) \
  KERNEL(name##_rz, __VA_ARGS__) \
  KERNEL(name##_ru, __VA_ARGS__) \
  KERNEL(name##_rd, __VA_ARGS__)

#define ARITHMETIC(prefix, T)              \
  MODES(prefix##add, T, T, x[i], x[i + 1]) \
  MODES(prefix##sub, T, T, x[i], x[i + 1]) \
  MODES(prefix##mul, T, T, x[i], x[i + 1]) \
  MODES(prefix##div, T, T, x[i], x[i + 1]) \
  MODES(prefix##rcp, T, T, x[i])           \
  MODES(prefix##sqrt, T, T, x[i])

ARITHMETIC(f, float)
ARITHMETIC(d, double)
MODES(fmaf, float, float, x[i], x[i + 1], x[i + 2])
MODES(fma, double, double, x[i], x[i + 1], x[i + 2])
MODES(double2float, double, float, x[i])
