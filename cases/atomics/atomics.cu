// Element i of `in` is applied atomically to bin i % 64.

#define ATOMIC(Name, ...)                                            \
  struct Name {                                                      \
    template <class T>                                               \
    static __device__ void apply(T* bin, [[maybe_unused]] T value) { \
      __VA_ARGS__;                                                   \
    }                                                                \
  }

ATOMIC(Add, atomicAdd(bin, value));
ATOMIC(Sub, atomicSub(bin, value));
ATOMIC(Min, atomicMin(bin, value));
ATOMIC(Max, atomicMax(bin, value));
ATOMIC(Xor, atomicXor(bin, value));
ATOMIC(Inc, atomicInc(bin, 100));
// Adds by compare-and-swap.
ATOMIC(Cas, for (T old = 0, seen; (seen = atomicCAS(bin, old, T(old + value))) != old;) old = seen);

template <class Atomic, class T>
__global__ void in_global(const int* in, T* bins, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    Atomic::apply(&bins[i % 64], T(in[i]));
  }
}

// For one block.
template <class Atomic, class T>
__global__ void in_shared(const int* in, T* bins, int n) {
  __shared__ T staged[64];
  if (threadIdx.x < 64) staged[threadIdx.x] = bins[threadIdx.x];
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x) Atomic::apply(&staged[i % 64], T(in[i]));
  __syncthreads();
  if (threadIdx.x < 64) bins[threadIdx.x] = staged[threadIdx.x];
}
