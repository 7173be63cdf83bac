// This header is included before each source file, as cuda_runtime.h is under nvcc. Declarations that no kernel uses
// are removed before compiling, so adding one here costs almost nothing.
#pragma once

#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cstdint>
#include <new>
#include <type_traits>

#define __NVCC__ 1
#define __CUDACC__ 1
// A reference is compiled with the values of the code that it is the reference for. The device `cpu` has these.
#ifndef __CUDACC_VER_MAJOR__
#define __CUDACC_VER_MAJOR__ 13
#endif
#ifndef __CUDACC_VER_MINOR__
#define __CUDACC_VER_MINOR__ 0
#endif
#ifndef __CUDACC_VER_BUILD__
#define __CUDACC_VER_BUILD__ 0
#endif
#ifndef CUDART_VERSION
#define CUDART_VERSION 13000
#endif
#ifndef CUDA_VERSION
#define CUDA_VERSION 13000
#endif
#ifndef __CUDA_ARCH__
// The value is 900. Its unusual spelling lets the translator recognise and refuse a use outside #if.
#define __CUDA_ARCH__ 0x000000384
#endif

#define __align__(bytes) __attribute__((aligned(bytes)))
#define __forceinline__ inline
#define __inline_hint__
#define __grid_constant__
#define __managed__ __device__
#define __maxnreg__(count)
#define __builtin_assume(condition) static_cast<void>(0)

// Host code is removed, but a class member or a using-directive that remains may still refer to these names.
enum cudaError { cudaSuccess };
using cudaError_t = cudaError;
using cudaStream_t = struct CUstream_st*;
using cudaEvent_t = struct CUevent_st*;
namespace cub {}
namespace cuda {}
namespace thrust {}
namespace nvcuda::wmma {}

#include "atomics.hpp"
#include "entry.hpp"
#include "integer.hpp"
#include "math.hpp"
#include "packed.hpp"
#include "rounding.hpp"
#include "thread.hpp"
#include "vectors.hpp"
#include "warp.hpp"
