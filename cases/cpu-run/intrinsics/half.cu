#include <cuda_fp16.h>

using One = __half;
using Two = __half2;
#define NAMED(before, after) before##half##after
#define DOUBLED __half2half2

#include "narrow.cuh"
