// This header is included in the code that is compiled for a case's `expr`, `code`, `check` and `where`.
#pragma once

// The .h headers put the float overloads in the global namespace, so that abs(-2.5f) is 2.5 and not 2.
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <type_traits>
#include <vector>

#include "reference_call.hpp"
#include "small_float.hpp"

// Beside CUDA source, these types must be the ones that this source uses.
#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#else
using __half = warpcheck::Half;
using __nv_bfloat16 = warpcheck::Bfloat16;
using __nv_fp8_e4m3 = warpcheck::Fp8E4m3;
using __nv_fp8_e5m2 = warpcheck::Fp8E5m2;
#endif

namespace warpcheck {

// A number would be true for nearly any result, and a comma would drop the condition before it.
template <class First, class... Others>
bool one_condition(First condition, Others...) {
  static_assert(sizeof...(Others) == 0, "a check is one condition; join several with &&");
  static_assert(std::is_same_v<First, bool>, "a check must be a comparison or another bool");
  return condition;
}

// A buffer of structs in `run`. It converts to a pointer to the project's own struct.
template <class Struct>
struct StructPointer {
  Struct* first;

  template <class Own>
  operator Own*() const {
    if constexpr (std::is_class_v<Own>)
      static_assert(sizeof(Own) == sizeof(Struct), "the buffer's fields have another size than this struct");
    return reinterpret_cast<Own*>(first);
  }
  StructPointer operator+(long long count) const { return {first + count}; }
  Struct& operator[](long long index) const { return first[index]; }
};

}  // namespace warpcheck
