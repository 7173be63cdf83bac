// The packed, DPX and 24-bit intrinsics as formulas. The reference never sees an intrinsic: it applies a
// formula of formula.hpp to each lane.
#pragma once

#include "formula.hpp"

template <class Lane, class Formula>
uint32_t each_lane(uint32_t x, uint32_t y, uint32_t z) {
  uint32_t word = 0;
  for (int at = 0; at < 32; at += width<Lane>) {
    const std::make_unsigned_t<Lane> lane = Formula::of(Lane(x >> at), Lane(y >> at), Lane(z >> at));
    word |= uint32_t{lane} << at;
  }
  return word;
}

#ifdef __CUDACC__
#define TWO(name, Lane, ...) BINARY(name, __##name(x, y))
#define THREE(name, Lane, ...) TERNARY(name, __##name(x, y, z))
#else
#define TWO(name, Lane, ...) BINARY(name, each_lane<Lane, __VA_ARGS__>(x, y, 0))
#define THREE(name, Lane, ...) TERNARY(name, each_lane<Lane, __VA_ARGS__>(x, y, z))
#endif

template <class X>
using Relu = Max<X, K<0>>;

template <class X>
using Low24 = Shr<Shl<X, K<8>>, K<8>>;

TWO(mul24, int32_t, Mul<Low24<A>, Low24<B>>);
TWO(umul24, uint32_t, Mul<Low24<A>, Low24<B>>);

TWO(vadd2, uint16_t, Add<A, B>);
TWO(vsub2, uint16_t, Sub<A, B>);
TWO(vmaxs2, int16_t, Max<A, B>);
TWO(vminu2, uint16_t, Min<A, B>);
TWO(vabsdiffs2, int16_t, Sub<Max<A, B>, Min<A, B>>);
TWO(vaddus2, uint16_t, In<int32_t, Min<Add<A, B>, K<0xffff>>>);
TWO(vcmplts2, int16_t, Neg<Less<A, B>>);
TWO(vadd4, uint8_t, Add<A, B>);
TWO(vmins4, int8_t, Min<A, B>);
TWO(vabsdiffu4, uint8_t, Sub<Max<A, B>, Min<A, B>>);
TWO(vimax_s16x2_relu, int16_t, Relu<Max<A, B>>);
TWO(vimax_s32_relu, int32_t, Relu<Max<A, B>>);

THREE(vimax3_s32, int32_t, Max<Max<A, B>, C>);
THREE(vimin3_s32, int32_t, Min<Min<A, B>, C>);
THREE(vimax3_u32, uint32_t, Max<Max<A, B>, C>);
THREE(vimin3_s32_relu, int32_t, Relu<Min<Min<A, B>, C>>);
THREE(viaddmax_s32, int32_t, Max<Add<A, B>, C>);
THREE(viaddmin_u32, uint32_t, Min<Add<A, B>, C>);
THREE(viaddmax_s32_relu, int32_t, Relu<Max<Add<A, B>, C>>);

THREE(vimin3_s16x2, int16_t, Min<Min<A, B>, C>);
THREE(vimax3_u16x2, uint16_t, Max<Max<A, B>, C>);
THREE(vimax3_s16x2_relu, int16_t, Relu<Max<Max<A, B>, C>>);
THREE(viaddmax_s16x2, int16_t, Max<Add<A, B>, C>);
THREE(viaddmin_u16x2, uint16_t, Min<Add<A, B>, C>);
THREE(viaddmin_s16x2_relu, int16_t, Relu<Min<Add<A, B>, C>>);
