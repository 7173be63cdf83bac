#pragma once

#define WARPCHECK_ONE __half
#define WARPCHECK_TWO __half2
#define WARPCHECK_RAW_ONE __half_raw
#define WARPCHECK_RAW_TWO __half2_raw
#define WARPCHECK_SMALL warpcheck::Half
#define WARPCHECK_NAMED(before, after) before##half##after
#include "../narrow_type.hpp"

inline __half2 __half2half2(__half a) { return {a, a}; }

using half = __half;
using half2 = __half2;
using __nv_half = __half;
using __nv_half2 = __half2;
using nv_half = __half;
using nv_half2 = __half2;
