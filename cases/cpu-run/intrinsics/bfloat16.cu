#include <cuda_bf16.h>

using One = __nv_bfloat16;
using Two = __nv_bfloat162;
#define NAMED(before, after) before##bfloat16##after
#define DOUBLED __bfloat162bfloat162

#include "narrow.cuh"
