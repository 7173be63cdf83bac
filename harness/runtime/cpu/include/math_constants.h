#pragma once

#define CUDART_INF_F __builtin_inff()
#define CUDART_NAN_F __int_as_float(0x7fffffff)
#define CUDART_MAX_NORMAL_F __FLT_MAX__
#define CUDART_MIN_DENORM_F __FLT_DENORM_MIN__
#define CUDART_PI_F float(M_PI)
#define CUDART_SQRT_TWO_F float(M_SQRT2)
#define CUDART_SQRT_HALF_F float(M_SQRT1_2)
#define CUDART_L2E_F float(M_LOG2E)
#define CUDART_LN2_F float(M_LN2)
#define CUDART_INF __builtin_inf()
#define CUDART_NAN __longlong_as_double(0xfff8000000000000)
#define CUDART_PI M_PI
#define CUDART_SQRT_TWO M_SQRT2
#define CUDART_SQRT_HALF M_SQRT1_2
#define CUDART_L2E M_LOG2E
#define CUDART_LN2 M_LN2
