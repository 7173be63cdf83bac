description: >-
  No update is lost when 8192 atomics meet in 64 bins. The values are small whole numbers, so their order cannot change
  a floating sum.
tags: [atomics, smoke]
archs: [sm_75+sm_80+sm_90+compute_90]
params:
  op, type, intrinsic, step:
    - [add_int, int, Add, "r + v"]
    - [add_unsigned, unsigned, Add, "r + v"]
    - [add_u64, unsigned long long, Add, "r + v"]
    - [add_float, float, Add, "r + v"]
    - [add_double, double, Add, "r + v"]
    - [sub_int, int, Sub, "r - v"]
    - [min_int, int, Min, "std::min(r, v)"]
    - [min_i64, long long, Min, "std::min(r, v)"]
    - [max_unsigned, unsigned, Max, "std::max(r, v)"]
    - [max_u64, unsigned long long, Max, "std::max(r, v)"]
    - [xor_int, int, Xor, "r ^ v"]
    - [xor_u64, unsigned long long, Xor, "r ^ v"]
    - [inc_unsigned, unsigned, Inc, "r >= 100 ? 0 : r + 1"]
    - [cas_u16, unsigned short, Cas, "r + v"]
    - [cas_unsigned, unsigned, Cas, "r + v"]
    - [cas_u64, unsigned long long, Cas, "r + v"]
  memory, grid: [[global, 32], [shared, 1]]
files: [atomics.cu]
buffers:
  in: {type: int, count: 8192, random: [-1000, 1000]}
  bins: {type: $type, count: 64, fill: 0}
launch: {kernel: "in_$memory<$intrinsic, $type>", grid: $grid, block: 256, args: [in, bins, 8192]}
expect:
  bins:
    code: |
      for (int k = 0; k < 8192; ++k) {
        [[maybe_unused]] const $type r = self[k % 64], v = in[k];
        self[k % 64] = $step;
      }
