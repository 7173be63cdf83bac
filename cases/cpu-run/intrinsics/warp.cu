#include "check.cuh"

// clang-format off
constexpr unsigned whole_warp = ~0U;
#define WIDTH (2 << blockIdx.x % 5)
#define SHUFFLE(name) EXACT(name, long long, both(name(whole_warp, a, b & 31, WIDTH), name(whole_warp, float(c), int(b & 31))))
SHUFFLE(__shfl_sync) SHUFFLE(__shfl_up_sync) SHUFFLE(__shfl_down_sync) SHUFFLE(__shfl_xor_sync)
EXACT(wrapped_source, long long, __shfl_sync(whole_warp, a, int(b), WIDTH))

// Votes that are often unanimous, either way.
#define VOTE ((a % 61 == 0) != (blockIdx.x % 2))
EXACT(__ballot_sync, long long, __ballot_sync(whole_warp, VOTE))
EXACT(__any_sync, long long, __any_sync(whole_warp, VOTE) != 0)
EXACT(__all_sync, long long, __all_sync(whole_warp, VOTE) != 0)
EXACT(__uni_sync, long long, __uni_sync(whole_warp, VOTE) != 0)
EXACT(__syncthreads_count, long long, __syncthreads_count(VOTE))
EXACT(__syncthreads_and, long long, __syncthreads_and(VOTE) != 0)
EXACT(__syncthreads_or, long long, __syncthreads_or(VOTE) != 0)
EXACT(__match_any_sync, long long, both(__match_any_sync(whole_warp, a), __match_any_sync(whole_warp, int(b % 3))))
EXACT(__match_all_sync, long long, [=] { int same; const unsigned lanes = __match_all_sync(whole_warp, int(VOTE), &same); return both(lanes, same); }())
EXACT(__activemask, long long, __activemask())
EXACT(split_masks, long long, threadIdx.x % 2 ? __ballot_sync(0xaaaaaaaa, a & 1) : __shfl_xor_sync(0x55555555, int(a), 2))

template <class Wait>
__device__ long long from_neighbour(long long value, unsigned flip, Wait wait) {
  __shared__ long long values[128];
  values[threadIdx.x] = value;
  wait();
  return values[threadIdx.x ^ flip] + __isShared(values);
}
EXACT(__syncwarp, long long, from_neighbour(a, 21, [] { __syncwarp(); }))
EXACT(__syncthreads, long long, from_neighbour(a, 85, [] { __nanosleep(1); __syncthreads(); }))
EXACT(fences, long long, from_neighbour(a, 0, [] { __threadfence_block(); __threadfence(); __threadfence_system(); }))

#define LOAD(name) EXACT(name, long long, name(in + i))
#define STORE(name) EXACT(name, long long, (name(out, Bits(a)), *out))
LOAD(__ldg) LOAD(__ldca) LOAD(__ldcg) LOAD(__ldcs) LOAD(__ldlu) LOAD(__ldcv) STORE(__stcg) STORE(__stcs) STORE(__stwb) STORE(__stwt)

#define EITHER_SIGN(name) EXACT(name, long long, both(name(whole_warp, int(a)), name(whole_warp, unsigned(b))))
#define BITWISE(name) EXACT(name, long long, name(whole_warp, unsigned(blockIdx.x % 2 ? a | b | c : a & b & c)))
EITHER_SIGN(__reduce_add_sync) EITHER_SIGN(__reduce_min_sync) EITHER_SIGN(__reduce_max_sync)
BITWISE(__reduce_and_sync) BITWISE(__reduce_or_sync) BITWISE(__reduce_xor_sync)

template <class... Vectors>
__device__ Bits layouts(Vectors... vectors) {
  Bits all_of_them = 0;
  ((all_of_them = both(all_of_them, both(vectors.x, 100 * sizeof(Vectors) + alignof(Vectors)))), ...);
  return all_of_them;
}
#define VECTORS(name) EXACT(name, long long, layouts(make_##name##1(a), make_##name##2(b, c), make_##name##3(c, a, b), make_##name##4(a, b, c, a)))
VECTORS(char) VECTORS(uchar) VECTORS(short) VECTORS(ushort) VECTORS(int) VECTORS(uint) VECTORS(long) VECTORS(ulong)
VECTORS(longlong) VECTORS(ulonglong) VECTORS(float) VECTORS(double)
