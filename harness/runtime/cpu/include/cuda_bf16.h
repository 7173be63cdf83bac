#pragma once

#include "cuda_fp16.h"

#define WARPCHECK_ONE __nv_bfloat16
#define WARPCHECK_TWO __nv_bfloat162
#define WARPCHECK_RAW_ONE __nv_bfloat16_raw
#define WARPCHECK_RAW_TWO __nv_bfloat162_raw
#define WARPCHECK_SMALL warpcheck::Bfloat16
#define WARPCHECK_NAMED(before, after) before##bfloat16##after
#include "../narrow_type.hpp"

inline __nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16 a) { return {a, a}; }

using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;
