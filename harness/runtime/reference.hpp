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

using __half = warpcheck::Half;
using __nv_bfloat16 = warpcheck::Bfloat16;
using __nv_fp8_e4m3 = warpcheck::Fp8E4m3;
using __nv_fp8_e5m2 = warpcheck::Fp8E5m2;

namespace warpcheck {

// A number would be true for nearly any result, and a comma would drop the condition before it.
template <class First, class... Others>
bool one_condition(First condition, Others...) {
  static_assert(sizeof...(Others) == 0, "a check is one condition; join several with &&");
  static_assert(std::is_same_v<First, bool>, "a check must be a comparison or another bool");
  return condition;
}

}  // namespace warpcheck
