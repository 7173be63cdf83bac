// Lets warpcheck itself compute CUDA's integer and rounding intrinsics, as the CPU run does.
#pragma once
#pragma GCC system_header

#include <math.h>
#include <stdlib.h>

#include <cstdint>
#include <type_traits>

#include "cpu/packed.hpp"
#include "cpu/rounding.hpp"
