// The kernels of the end-to-end tests. The fake driver knows each by its name and does what the
// source says, so a case means the same there and on a real GPU. One thread handles one element.

__constant__ int table[8];
__device__ int visits[8];

static __device__ int here() { return blockIdx.x * blockDim.x + threadIdx.x; }
static __device__ bool last() { return here() == gridDim.x * blockDim.x - 1; }

// Sound kernels.

__global__ void copy(int* out, const int* in) { out[here()] = in[here()]; }

__global__ void fill(int* out, int value) { out[here()] = value; }

__global__ void read_table(int* out) { out[here()] = table[here()]; }

__global__ void visit(int* out) { out[here()] = ++visits[here()]; }

__global__ void slow(int* out, const int* in) {
  for (int millisecond = 0; millisecond < 5; ++millisecond) __nanosleep(1000000);
  out[here()] = in[here()];
}

// Copies with a mistake.

__global__ void wrong(int* out, const int* in) { out[here()] = in[here()] + last(); }

__global__ void skip_last(int* out, const int* in) {
  if (!last()) out[here()] = in[here()];
}

__global__ void overrun(int* out, const int* in) {
  out[here()] = in[here()];
  if (last()) out[here() + 1] = 1;
}

__global__ void underrun(int* out, const int* in) {
  out[here()] = in[here()];
  if (last()) out[-1] = 1;
}

__global__ void clobber(int* out, int* in) {
  out[here()] = in[here()];
  if (last()) ++in[here()];
}

__global__ void fault(int* out, const int* in) { out[here() + (1LL << 44)] = in[here()]; }

__global__ void hang(int* out, const int* in) {
  while (*static_cast<const volatile int*>(in) == in[0]) __nanosleep(1000);
  out[here()] = 0;
}

// Sound on a real GPU. With the fake driver, `flaky` is wrong the first time, `crash` takes the
// process down, `refused` is not launched for want of resources, and `fickle` faults the first time
// and is wrong from then on.
__global__ void fickle(int* out, const int* in) { out[here()] = in[here()]; }

__global__ void flaky(int* out, const int* in) { out[here()] = in[here()]; }

__global__ void crash(int* out, const int* in) { out[here()] = in[here()]; }

__global__ void refused(int* out, const int* in) { out[here()] = in[here()]; }
