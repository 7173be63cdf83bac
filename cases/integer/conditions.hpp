// Formulas that compute one value only to decide whether another operation takes place.
#pragma once

#include "intrinsics.hpp"

// The front end cannot fold these or turn them into selects, so ptxas meets them as they are written.
#ifdef __CUDACC__
INLINE uint16_t opaque_sum(uint16_t x, uint16_t y) { asm("add.u16 %0, %0, %1;" : "+h"(x) : "h"(y)); return x; }
INLINE uint32_t opaque_sum(uint32_t x, uint32_t y) { asm("add.u32 %0, %0, %1;" : "+r"(x) : "r"(y)); return x; }
INLINE int16_t opaque_min(int16_t x, int16_t y) { asm("min.s16 %0, %0, %1;" : "+h"(x) : "h"(y)); return x; }
INLINE int32_t opaque_min(int32_t x, int32_t y) { asm("min.s32 %0, %0, %1;" : "+r"(x) : "r"(y)); return x; }
#else
INLINE uint32_t opaque_sum(uint32_t x, uint32_t y) { return x + y; }
INLINE int32_t opaque_min(int32_t x, int32_t y) { return x < y ? x : y; }
#endif

THREE(viaddmin_s32_relu, int32_t, Relu<Min<Add<A, B>, C>>);
THREE(viaddmin_s16x2, int16_t, Min<Add<A, B>, C>);
BINARY(SignedMin, opaque_min(std::make_signed_t<T>(x), std::make_signed_t<T>(y)));
BINARY(Remainder, y > 0 ? x % y : x);

// These take x as their condition.
UNARY(AddIf, x != 0 ? opaque_sum(std::make_unsigned_t<T>(c), std::make_unsigned_t<T>(a)) : c);
UNARY(DivideIf, x != 0 ? uint32_t(c) / uint32_t(x) : c);
