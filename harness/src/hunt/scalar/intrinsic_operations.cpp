// CUDA's intrinsics, and single instructions of PTX.
#include "hunt/scalar/operation_table.hpp"

// The entries are ordinary CUDA C++, with its implicit conversions, and some are always true of an unsigned type.
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wtype-limits"

// NOLINTBEGIN(bugprone-signed-char-misuse)
namespace warpcheck {
namespace {

void add_integer_intrinsics(OperationTable& table) {
  WARPCHECK_EXPRESSION("high-product", int32_t, __mulhi(a, b));
  WARPCHECK_EXPRESSION("high-product", uint32_t, __umulhi(a, b));
  WARPCHECK_EXPRESSION("high-product", int64_t, __mul64hi(a, b));
  WARPCHECK_EXPRESSION("high-product", uint64_t, __umul64hi(a, b));
  WARPCHECK_EXPRESSION("multiply-24", int32_t, __mul24(a, b));
  WARPCHECK_EXPRESSION("multiply-24", uint32_t, __umul24(a, b));
  WARPCHECK_EXPRESSION("distance", int32_t, __sad(a, b, c));
  WARPCHECK_EXPRESSION("distance", uint32_t, __usad(a, b, c));
  WARPCHECK_EXPRESSION("average", int32_t, __rhadd(a, b));
  WARPCHECK_EXPRESSION("average", uint32_t, __uhadd(a, b));
  WARPCHECK_EXPRESSION("count-bits", int32_t, __clz(a));
  WARPCHECK_EXPRESSION("count-bits", int32_t, __ffs(a));
  WARPCHECK_EXPRESSION("count-bits", uint32_t, __popc(a));
  WARPCHECK_EXPRESSION("count-bits", int64_t, __clzll(a));
  WARPCHECK_EXPRESSION("count-bits", uint64_t, __popcll(a));
  WARPCHECK_EXPRESSION("reverse", uint32_t, __brev(a));
  WARPCHECK_EXPRESSION("reverse", uint64_t, __brevll(a));
  WARPCHECK_EXPRESSION("permute", uint32_t, __byte_perm(a, b, c & 0x7777));
  WARPCHECK_EXPRESSION("funnel-shift", uint32_t, __funnelshift_l(a, b, c));
  WARPCHECK_EXPRESSION("funnel-shift", uint32_t, __funnelshift_r(a, b, c));
  WARPCHECK_EXPRESSION("funnel-shift", uint32_t, __funnelshift_lc(a, b, c));
  WARPCHECK_EXPRESSION("funnel-shift", uint32_t, __funnelshift_rc(a, b, c));
  WARPCHECK_EXPRESSION("dot-product", int32_t, __dp4a(a, b, c)).least_cc = 61;
  WARPCHECK_EXPRESSION("dot-product", uint32_t, __dp4a(a, b, c)).least_cc = 61;
  WARPCHECK_EXPRESSION("dot-product", int32_t, __dp2a_hi(a, b, c)).least_cc = 61;
}

#define WARPCHECK_BOTH_PACKINGS(idea, name, ...)              \
  WARPCHECK_EXPRESSION(idea, uint32_t, name##2(__VA_ARGS__)); \
  WARPCHECK_EXPRESSION(idea, uint32_t, name##4(__VA_ARGS__))

#define WARPCHECK_WITH_RELU(idea, name, ...)                         \
  WARPCHECK_EXPRESSION(idea, int32_t, name##_s32_relu(__VA_ARGS__)); \
  WARPCHECK_EXPRESSION("packed-" idea, uint32_t, name##_s16x2_relu(__VA_ARGS__))

#define WARPCHECK_EACH_DPX(idea, name)                                   \
  WARPCHECK_EXPRESSION(idea, int32_t, name##_s32(a, b, c));              \
  WARPCHECK_EXPRESSION(idea, uint32_t, name##_u32(a, b, c));             \
  WARPCHECK_EXPRESSION("packed-" idea, uint32_t, name##_s16x2(a, b, c)); \
  WARPCHECK_EXPRESSION("packed-" idea, uint32_t, name##_u16x2(a, b, c)); \
  WARPCHECK_WITH_RELU(idea, name, a, b, c)

void add_packed_intrinsics(OperationTable& table) {
  WARPCHECK_BOTH_PACKINGS("packed-abs", __vabs, a);
  WARPCHECK_BOTH_PACKINGS("packed-abs", __vabsss, a);
  WARPCHECK_BOTH_PACKINGS("packed-negate", __vneg, a);
  WARPCHECK_BOTH_PACKINGS("packed-negate", __vnegss, a);
  WARPCHECK_BOTH_PACKINGS("packed-add", __vadd, a, b);
  WARPCHECK_BOTH_PACKINGS("packed-add", __vaddss, a, b);
  WARPCHECK_BOTH_PACKINGS("packed-add", __vaddus, a, b);
  WARPCHECK_BOTH_PACKINGS("packed-add", __vhaddu, a, b);
  WARPCHECK_BOTH_PACKINGS("packed-add", __vavgs, a, b);
  WARPCHECK_BOTH_PACKINGS("packed-add", __vavgu, a, b);
  WARPCHECK_BOTH_PACKINGS("packed-subtract", __vsub, a, b);
  WARPCHECK_BOTH_PACKINGS("packed-subtract", __vsubss, a, b);
  WARPCHECK_BOTH_PACKINGS("packed-subtract", __vsubus, a, b);
  WARPCHECK_BOTH_PACKINGS("packed-distance", __vabsdiffs, a, b);
  WARPCHECK_BOTH_PACKINGS("packed-distance", __vabsdiffu, a, b);
  WARPCHECK_BOTH_PACKINGS("packed-distance", __vsads, a, b);
  WARPCHECK_BOTH_PACKINGS("packed-distance", __vsadu, a, b);
  WARPCHECK_BOTH_PACKINGS("packed-extreme", __vmins, a, b);
  WARPCHECK_BOTH_PACKINGS("packed-extreme", __vminu, a, b);
  WARPCHECK_BOTH_PACKINGS("packed-extreme", __vmaxs, a, b);
  WARPCHECK_BOTH_PACKINGS("packed-extreme", __vmaxu, a, b);
  WARPCHECK_BOTH_PACKINGS("packed-compare", __vseteq, a, b);
  WARPCHECK_BOTH_PACKINGS("packed-compare", __vsetlts, a, b);
  WARPCHECK_BOTH_PACKINGS("packed-compare", __vsetgeu, a, b);
  WARPCHECK_BOTH_PACKINGS("packed-compare", __vcmpne, a, b);
  WARPCHECK_BOTH_PACKINGS("packed-compare", __vcmpgts, a, b);
  WARPCHECK_BOTH_PACKINGS("packed-compare", __vcmpleu, a, b);
  WARPCHECK_WITH_RELU("extreme", __vimin, a, b);
  WARPCHECK_WITH_RELU("extreme", __vimax, a, b);
  WARPCHECK_EACH_DPX("extreme", __vimin3);
  WARPCHECK_EACH_DPX("extreme", __vimax3);
  WARPCHECK_EACH_DPX("add-extreme", __viaddmin);
  WARPCHECK_EACH_DPX("add-extreme", __viaddmax);
  WARPCHECK_STATEMENTS("choice", int32_t, bool first; r = __vibmax_s32(a, b, &first); r = first ? r : c;);
  WARPCHECK_STATEMENTS("choice", uint32_t, bool first; r = __vibmin_u32(a, b, &first); r += first;);
  WARPCHECK_STATEMENTS("packed-choice", uint32_t, bool high, low; r = __vibmin_s16x2(a, b, &high, &low);
                       r += 2 * high + low;);
}

#define WARPCHECK_EACH_ROUNDING(idea, R, T, name, ...)    \
  WARPCHECK_YIELDING(idea, R, T, name##_rn(__VA_ARGS__)); \
  WARPCHECK_YIELDING(idea, R, T, name##_rz(__VA_ARGS__)); \
  WARPCHECK_YIELDING(idea, R, T, name##_ru(__VA_ARGS__)); \
  WARPCHECK_YIELDING(idea, R, T, name##_rd(__VA_ARGS__))

void add_rounded_intrinsics(OperationTable& table) {
  WARPCHECK_EACH_ROUNDING("float-add", float, float, __fadd, a, b);
  WARPCHECK_EACH_ROUNDING("float-add", double, double, __dadd, a, b);
  WARPCHECK_EACH_ROUNDING("float-multiply", float, float, __fmul, a, b);
  WARPCHECK_EACH_ROUNDING("float-multiply", double, double, __dmul, a, b);
  WARPCHECK_EACH_ROUNDING("float-multiply", float, float, __fmaf, a, b, c);
  WARPCHECK_EACH_ROUNDING("float-convert", float, double, __double2float, a);
  WARPCHECK_EACH_ROUNDING("float-convert", float, int32_t, __int2float, a);
  WARPCHECK_EACH_ROUNDING("float-convert", double, uint64_t, __ull2double, a);
  WARPCHECK_EXPRESSION("float-divide", float, __fdiv_rn(a, b));
  WARPCHECK_EXPRESSION("float-divide", float, __fsqrt_rn(a));
  WARPCHECK_EXPRESSION("float-divide", double, __ddiv_rn(a, b));
  // Adding zero hides which of two zeros is the smaller, which C leaves open.
  WARPCHECK_EXPRESSION("float-extreme", float, __fadd_rn(fminf(a, b), 0));
  WARPCHECK_EXPRESSION("float-extreme", double, __dadd_rn(fmax(a, b), 0));
}

template <class T>
void add_ptx_of_any_width(OperationTable& table) {
  WARPCHECK_PTX("add", T, T, "add.#", U(a) + U(b));
  WARPCHECK_PTX("subtract", T, T, "sub.#", U(a) - U(b));
  WARPCHECK_PTX("multiply", T, T, "mul.lo.#", U(a) * U(b));
  WARPCHECK_PTX("multiply", T, T, "mad.lo.#", U(a) * U(b) + U(c));
  WARPCHECK_PTX("extreme", T, T, "min.#", a < b ? a : b);
  WARPCHECK_PTX("extreme", T, T, "max.#", a < b ? b : a);
  WARPCHECK_PTX("distance", T, T, "sad.#", U(c) + (a < b ? U(b) - U(a) : U(a) - U(b)));
  WARPCHECK_PTX("set", int32_t, T, "set.lt.s32.#", -(a < b));
  WARPCHECK_PTX("set", int32_t, T, "set.eq.s32.#", -(a == b));
  WARPCHECK_PTX("saturate", int32_t, T, "cvt.sat.s8.# %0, %1", a > 127 ? 127 : a < 0 && int64_t(a) < -128 ? -128 : a);
  WARPCHECK_PTX("predicated", T, T, ".reg .pred p; setp.lt.# p, %1, %2; selp.# %0, %3, %1, p", a < b ? c : a);
  WARPCHECK_PTX("predicated", T, T, ".reg .pred p; setp.gt.# p, %3, 0; mov.# %0, %1; @p add.# %0, %1, %2",
                c > 0 ? U(a) + U(b) : U(a));
  if constexpr (std::is_signed_v<T>) {
    WARPCHECK_PTX("negate", T, T, "neg.#", 0 - U(a));
    WARPCHECK_PTX("abs", T, T, "abs.#", a < 0 ? 0 - U(a) : U(a));
  }
  if constexpr (sizeof(T) == 2) {
    WARPCHECK_PTX("high-product", T, T, "mul.hi.#", int64_t(a) * b >> 16);
    WARPCHECK_PTX("wide-product", int32_t, T, "mul.wide.#", int64_t(a) * b);
  }
}

template <class T>
void add_ptx_of_32_bits(OperationTable& table) {
  WARPCHECK_PTX("high-product", T, T, "mul.hi.#", uint64_t(a) * uint64_t(b) >> 32);
  WARPCHECK_PTX("high-product", T, T, "mad.hi.#", (uint64_t(a) * uint64_t(b) >> 32) + c);
  WARPCHECK_PTX("wide-product", int64_t, T, "mul.wide.#", uint64_t(a) * uint64_t(b));
  WARPCHECK_PTX("multiply-24", T, T, "mul24.hi.#", int64_t(T(U(a) << 8) >> 8) * (T(U(b) << 8) >> 8) >> 16);
  WARPCHECK_PTX("multiply-24", T, T, "mad24.lo.#", U(T(U(a) << 8) >> 8) * U(T(U(b) << 8) >> 8) + U(c));
  WARPCHECK_PTX("shift-right", T, T, "shr.#", int64_t(a) >> min(U(b), 32u));
  WARPCHECK_PTX("bit-field", T, T, "bfe.# %0, %1, 5, 11", T(U(a) << 16) >> 21);
  WARPCHECK_PTX("bit-field", T, T, "bfe.# %0, %1, 24, 8", a >> 24);
  WARPCHECK_PTX("count-bits", T, T, "bfind.#", 31 - __clz(a < 0 ? ~a : a));
  WARPCHECK_PTX("slct", T, T, "slct.#.s32", int32_t(c) >= 0 ? a : b);
  WARPCHECK_PTX("bit-field", T, T, "szext.clamp.#",
                U(b) >= 32 ? a
                : b == 0   ? 0
                           : T(U(a) << (32 - b)) >> (32 - b))
      .least_cc = 70;
}

void add_ptx(OperationTable& table) {
  add_ptx_of_any_width<int32_t>(table);
  add_ptx_of_any_width<uint32_t>(table);
  add_ptx_of_any_width<int64_t>(table);
  add_ptx_of_any_width<uint64_t>(table);
  add_ptx_of_any_width<int16_t>(table);
  add_ptx_of_any_width<uint16_t>(table);
  add_ptx_of_32_bits<int32_t>(table);
  add_ptx_of_32_bits<uint32_t>(table);
  using T = uint32_t;
  WARPCHECK_PTX("shift-left", T, T, "shl.b32", b < 32 ? a << b : 0);
  WARPCHECK_PTX("compare", T, T, "cnot.b32", a == 0);
  WARPCHECK_PTX("lop3", T, T, "lop3.b32 %0, %1, %2, %3, 0xca", (a & b) | (~a & c));
  WARPCHECK_PTX("lop3", T, T, "lop3.b32 %0, %1, %2, %3, 0x69", ~(a ^ b ^ c));
  WARPCHECK_PTX("bit-field", T, T, "bfi.b32 %0, %1, %2, 12, 9", (b & ~0x1ff000) | (a & 0x1ff) << 12);
  WARPCHECK_PTX("bit-field", T, T, "bmsk.clamp.b32", a >= 32 ? 0 : (b >= 32 ? ~0u : (1u << b) - 1) << a).least_cc = 70;
  WARPCHECK_PTX("permute", T, T, "prmt.b32 %0, %1, %2, 0xc491",
                (a >> 8 & 255) | (a >> 15 & 1) * 0xff00 | (b & 255) << 16 | (b >> 7 & 1) * 0xff000000);
  WARPCHECK_PTX("saturate", int32_t, int32_t, "add.sat.#", max(min(1LL * a + b, 0x7fffffffLL), -0x80000000LL));
  WARPCHECK_PTX("saturate", int32_t, int32_t, "sub.sat.#", max(min(1LL * a - b, 0x7fffffffLL), -0x80000000LL));
  WARPCHECK_PTX("carry", T, T, "add.cc.u32 %0, %1, %2; addc.u32 %0, %0, 0", a + b + (a + b < a));
  WARPCHECK_PTX("carry", T, T, "sub.cc.u32 %0, %1, %2; subc.u32 %0, %0, 0", a - b - (a < b));
  WARPCHECK_PTX("carry", T, T, "mad.lo.cc.u32 %0, %1, %2, %3; madc.hi.u32 %0, %1, %2, 0", (uint64_t(a) * b + c) >> 32);
  WARPCHECK_PTX("carry", uint64_t, uint64_t, "add.cc.u64 %0, %1, %2; addc.u64 %0, %3, %1", c + a + (a + b < a));
  WARPCHECK_PTX("carry", uint64_t, uint64_t, "sub.cc.u64 %0, %1, %2; subc.u64 %0, %3, %1", c - a - (a < b));
  WARPCHECK_PTX("bit-field", uint64_t, uint64_t, "bfi.b64 %0, %1, %2, 24, 16",
                (b & ~0xffff000000) | (a & 0xffff) << 24);
  WARPCHECK_PTX("bit-field", int64_t, int64_t, "bfe.s64 %0, %1, 20, 24", int64_t(uint64_t(a) << 20) >> 40);
  WARPCHECK_PTX("funnel-shift", T, T, "shf.l.wrap.b32", __funnelshift_l(a, b, c));
  WARPCHECK_PTX("funnel-shift", T, T, "shf.r.wrap.b32", __funnelshift_r(a, b, c));
  WARPCHECK_PTX("logic", T, T, "and.b32", a & b);
  WARPCHECK_PTX("logic", T, T, "xor.b32", a ^ b);
  WARPCHECK_PTX("not", T, T, "not.b32", ~a);
  WARPCHECK_PTX("video", T, T, "vsub4.u32.u32.u32 %0, %1, %2, %1", __vsub4(a, b));
  WARPCHECK_PTX("video", T, T, "vadd2.u32.u32.u32.sat %0, %1, %2, %1", __vaddus2(a, b));
  WARPCHECK_PTX("video", T, T, "vmax.u32.u32.u32.add", max(a, b) + c);
}

}  // namespace

void add_intrinsics(OperationTable& table) {
  add_integer_intrinsics(table);
  add_packed_intrinsics(table);
  add_rounded_intrinsics(table);
  add_ptx(table);
}

}  // namespace warpcheck
// NOLINTEND(bugprone-signed-char-misuse)
