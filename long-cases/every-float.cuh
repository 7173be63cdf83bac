// Element i of the output is a function of the float whose bits are `first` + i.
#define EVERY_FLOAT(function)                                           \
  __global__ void apply(float* y, unsigned first, unsigned last) {      \
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;           \
    if (i <= last - first) y[i] = function(__uint_as_float(first + i)); \
  }

#define ONE_OF_PAIR(function, part)             \
  __device__ float function##_##part(float x) { \
    float sin, cos;                             \
    function(x, &sin, &cos);                    \
    return part;                                \
  }

ONE_OF_PAIR(sincosf, sin)
ONE_OF_PAIR(sincosf, cos)
ONE_OF_PAIR(sincospif, sin)
ONE_OF_PAIR(sincospif, cos)
