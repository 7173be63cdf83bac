// The operations of plain C++, and those that use memory or the warp.
#include "hunt/scalar/operation_table.hpp"

// The entries are ordinary CUDA C++, with its implicit conversions, and some are always true of an unsigned type.
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wtype-limits"

// NOLINTBEGIN(bugprone-signed-char-misuse)
namespace warpcheck {
namespace {

template <class T>
void add_integer_arithmetic(OperationTable& table) {
  WARPCHECK_EXPRESSION("copy", T, a);
  WARPCHECK_EXPRESSION("add", T, U(a) + U(b));
  WARPCHECK_EXPRESSION("logic", T, a ^ b);
  WARPCHECK_EXPRESSION("logic", T, a & b);
  WARPCHECK_EXPRESSION("logic", T, a | b);
  WARPCHECK_EXPRESSION("not", T, ~a);
  WARPCHECK_EXPRESSION("negate", T, 0 - U(a));
  WARPCHECK_EXPRESSION("subtract", T, U(a) - U(b));
  WARPCHECK_EXPRESSION("multiply", T, U(a) * U(b));
  WARPCHECK_EXPRESSION("multiply", T, U(a) * U(b) + U(c));
  WARPCHECK_EXPRESSION("divide", T, b > 0 ? a / b : a);
  WARPCHECK_EXPRESSION("divide", T, b > 0 ? a % b : a);
  WARPCHECK_EXPRESSION("shift-left", T, U(a) << (b & (W - 1)));
  WARPCHECK_EXPRESSION("shift-right", T, a >> (b & (W - 1)));
  WARPCHECK_EXPRESSION("shift-right", T, a >> (W - 1));
  WARPCHECK_EXPRESSION("shift-right", T, a >> W / 2);
  WARPCHECK_EXPRESSION("rotate", T, U(a) << (b & (W - 1)) | U(a) >> ((0 - U(b)) & (W - 1)));
  WARPCHECK_EXPRESSION("compare", T, a < b);
  WARPCHECK_EXPRESSION("compare", T, a >= b);
  WARPCHECK_EXPRESSION("compare", T, a == b);
  WARPCHECK_EXPRESSION("compare", T, a != b);
  WARPCHECK_EXPRESSION("select", T, a ? b : c);
  WARPCHECK_EXPRESSION("select", T, a > 0 ? b : c);
  WARPCHECK_EXPRESSION("select", T, a < b ? c : a);
  WARPCHECK_EXPRESSION("select", T, a == b ? c : b);
  WARPCHECK_EXPRESSION("extreme", T, a < b ? a : b);
  WARPCHECK_EXPRESSION("extreme", T, a < b ? b : a);
  WARPCHECK_EXPRESSION("extreme", T, min(max(a, b), c));
  WARPCHECK_EXPRESSION("distance", T, a < b ? U(b) - U(a) : U(a) - U(b));
  WARPCHECK_STATEMENTS("local-array", T, T cells[] = {a, b, 1, 2}; cells[c & 3] = b; r = cells[a & 3];);
  if constexpr (std::is_signed_v<T>) {
    WARPCHECK_EXPRESSION("abs", T, a < 0 ? 0 - U(a) : U(a));
    WARPCHECK_EXPRESSION("select", T, a < 0 ? b : c);
    // These cannot overflow, and the compiler may rely on that.
    WARPCHECK_EXPRESSION("negate", T, -(a | 1));
    WARPCHECK_EXPRESSION("add", T, (a >> 1) + (b >> 1));
    WARPCHECK_EXPRESSION("subtract", T, (a >> 1) - (b >> 1));
  } else {
    WARPCHECK_EXPRESSION("saturate", T, a > b ? a - b : 0);
    WARPCHECK_EXPRESSION("guarded-add", T, T(a + b) < a ? T(-1) : T(a + b));
  }
}

template <class T>
void add_warp_operations(OperationTable& table) {
  WARPCHECK_COLLECTIVE("shuffle", T, "__shfl_sync(~0u, a, b & 31)", return a_in(b & 31));
  WARPCHECK_COLLECTIVE("shuffle", T, "__shfl_xor_sync(~0u, a, 1)", return a_in(lane ^ 1));
  WARPCHECK_COLLECTIVE("shuffle", T, "__shfl_down_sync(~0u, a, 4, 8)", return a_in(lane | 4));
  WARPCHECK_COLLECTIVE("vote", T, "__ballot_sync(~0u, a > 0)", uint32_t votes = 0;
                       for (int n = 0; n < 32; ++n) votes |= uint32_t(a_in(n) > 0) << n; return votes);
  WARPCHECK_COLLECTIVE("vote", T, "__all_sync(~0u, a != 0) != 0", bool all = true;
                       for (int n = 0; n < 32; ++n) all = all && a_in(n) != 0; return all);
  WARPCHECK_COLLECTIVE("shared-array", T,
                       "__shared__ T cells[32]; cells[threadIdx.x] = a; __syncwarp(); r = cells[b & 31];",
                       return a_in(b & 31));
  if constexpr (sizeof(T) == 4) {
    // Neither a sum nor an extreme depends on the order in which the threads come.
    WARPCHECK_COLLECTIVE(
        "atomic", T,
        "__shared__ T cell; if (threadIdx.x == 0) cell = 0; __syncwarp(); atomicAdd(&cell, a); __syncwarp(); r = cell;",
        U sum = 0;
        for (int n = 0; n < 32; ++n) sum += a_in(n); return sum);
    WARPCHECK_COLLECTIVE(
        "atomic", T,
        "__shared__ T cell; if (threadIdx.x == 0) cell = 0; __syncwarp(); atomicMax(&cell, a); __syncwarp(); r = cell;",
        T most = 0;
        for (int n = 0; n < 32; ++n) most = max(most, a_in(n)); return most);
    Operation& largest = WARPCHECK_OPERATION("reduce", T, T, "__reduce_max_sync(~0u, a)", T most = a;
                                             for (int n = 0; n < 32; ++n) most = max(most, a_in(n)); return most);
    largest.needs_the_warp = true;
    largest.least_cc = 80;
  }
}

// Each thread has a cell of global memory to itself.
void add_global_memory(OperationTable& table) {
#define WARPCHECK_IN_A_CELL(T, change, result)                                                                         \
  WARPCHECK_OPERATION("global-cell", T, T, "static __device__ T cells[2048]; cells[i] = a; " change "; r = cells[i];", \
                      return (result))
  WARPCHECK_IN_A_CELL(int32_t, "atomicMin(&cells[i], b)", min(a, b));
  WARPCHECK_IN_A_CELL(uint32_t, "atomicXor(&cells[i], b)", a ^ b);
  WARPCHECK_IN_A_CELL(uint32_t, "atomicDec(&cells[i], b)", a == 0 || a > b ? b : a - 1);
  WARPCHECK_IN_A_CELL(uint32_t, "atomicCAS(&cells[i], b, c)", a == b ? c : a);
  WARPCHECK_IN_A_CELL(uint32_t, "((volatile uint8_t*)&cells[i])[1] = b", (a & ~0xff00) | (b & 255) << 8);
#undef WARPCHECK_IN_A_CELL
}

// Nothing here can be fused, and nothing shows the bits of a NaN or converts a value that does not fit.
template <class T>
void add_floating_arithmetic(OperationTable& table) {
  WARPCHECK_EXPRESSION("float-negate", T, -a);
  WARPCHECK_EXPRESSION("float-abs", T, fabs(a));
  WARPCHECK_EXPRESSION("float-select", T, a < b ? a : b);
  WARPCHECK_EXPRESSION("float-select", T, a >= b ? c : a);
  WARPCHECK_EXPRESSION("float-round", T, floor(a));
  WARPCHECK_EXPRESSION("float-round", T, trunc(a));
  WARPCHECK_EXPRESSION("float-round", T, rint(a));
  WARPCHECK_EXPRESSION("float-multiply", T, fma(a, b, c));
  WARPCHECK_YIELDING("float-compare", int32_t, T, a < b);
  WARPCHECK_YIELDING("float-compare", int32_t, T, a != b);
  WARPCHECK_YIELDING("float-compare", int32_t, T, !(a >= b));
  WARPCHECK_YIELDING("float-convert", int16_t, T, fabs(a) < 3e4f ? int16_t(a) : 0);
  WARPCHECK_YIELDING("float-convert", int32_t, T, fabs(a) < 2e9f ? int32_t(a) : 0);
  WARPCHECK_YIELDING("float-convert", uint64_t, T, a >= 0 && a < 1e19f ? uint64_t(a) : 0);
  WARPCHECK_YIELDING("float-convert", T, int8_t, a);
  WARPCHECK_YIELDING("float-convert", T, uint16_t, a);
  WARPCHECK_YIELDING("float-convert", T, int32_t, a);
  WARPCHECK_YIELDING("float-convert", T, uint32_t, a);
  WARPCHECK_YIELDING("float-convert", T, int64_t, a);
}

template <class... T>
void add_for_each_integer(OperationTable& table) {
  (add_integer_arithmetic<T>(table), ...);
}

}  // namespace

void add_arithmetic(OperationTable& table) {
  add_for_each_integer<int32_t, uint32_t, int64_t, uint64_t, int16_t, uint16_t, int8_t, uint8_t>(table);
  add_floating_arithmetic<float>(table);
  add_floating_arithmetic<double>(table);
  add_warp_operations<int32_t>(table);
  add_warp_operations<uint32_t>(table);
  add_warp_operations<int64_t>(table);
  add_global_memory(table);
  WARPCHECK_YIELDING("wide-product", int64_t, int32_t, int64_t(a) * b);
  WARPCHECK_YIELDING("wide-product", uint64_t, uint32_t, uint64_t(a) * b);
  WARPCHECK_YIELDING("wide-product", int32_t, int16_t, a* b);
  WARPCHECK_YIELDING("wide-product", uint32_t, uint16_t, uint32_t(a) * b);
  WARPCHECK_YIELDING("float-convert", double, float, a);
  WARPCHECK_YIELDING("float-convert", float, double, a);
}

}  // namespace warpcheck
// NOLINTEND(bugprone-signed-char-misuse)
