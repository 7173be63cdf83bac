// The vector types, with CUDA's sizes and alignments.
#pragma once

// clang-format off
#define WARPCHECK_VECTORS(name, T)                                                  \
  struct name##1 { T x; };                                                          \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                                \
  struct name##3 { T x, y, z; };                                                    \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };     \
  inline name##1 make_##name##1(T x) { return {x}; }                                \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }                        \
  inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
// clang-format on

WARPCHECK_VECTORS(char, signed char)
WARPCHECK_VECTORS(uchar, unsigned char)
WARPCHECK_VECTORS(short, short)
WARPCHECK_VECTORS(ushort, unsigned short)
WARPCHECK_VECTORS(int, int)
WARPCHECK_VECTORS(uint, unsigned)
WARPCHECK_VECTORS(long, long)
WARPCHECK_VECTORS(ulong, unsigned long)
WARPCHECK_VECTORS(longlong, long long)
WARPCHECK_VECTORS(ulonglong, unsigned long long)
WARPCHECK_VECTORS(float, float)
WARPCHECK_VECTORS(double, double)
#undef WARPCHECK_VECTORS

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1) : x(width), y(height), z(depth) {}
  constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};
