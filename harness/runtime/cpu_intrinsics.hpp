// Lets warpcheck itself compute CUDA's integer, rounding and 16-bit intrinsics, as the CPU run does.
#pragma once
#pragma GCC system_header

#include <math.h>
#include <stdlib.h>

#include <cstdint>
#include <type_traits>

#include "cpu/packed.hpp"
#include "cpu/rounding.hpp"
#include "cpu/vectors.hpp"
// These types build on the headers above.
#include "cpu/include/cuda_fp8.h"
