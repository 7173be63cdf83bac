description: Votes, matches and reductions combine the values of all 32 lanes.
tags: [warp, smoke]
archs: [sm_80+sm_90+compute_90]
params:
  # The reference folds `step` over the lanes: r is the result so far, v a lane's value, and `own` the asking lane's.
  op, start, step:
    - [ballot, 0, "r | unsigned(v > 20) << lane"]
    - [any, 0, "r || v == 0"]
    - [all, 1, "r && v != 0"]
    - [match, 0, "r | unsigned(v == own) << lane"]
    - [sum, 0, "r + v"]
    - [greatest, 0, "std::max(r, v)"]
    - [parity, 0, "r ^ v"]
source: |
  #define KERNEL(name, value)                                   \
    __global__ void warp_##name(const unsigned* in, unsigned* out) { \
      const unsigned v = in[threadIdx.x];                       \
      out[threadIdx.x] = value;                                 \
    }
  KERNEL(ballot, __ballot_sync(~0u, v > 20))
  KERNEL(any, __any_sync(~0u, v == 0) != 0)
  KERNEL(all, __all_sync(~0u, v != 0) != 0)
  KERNEL(match, __match_any_sync(~0u, v))
  KERNEL(sum, __reduce_add_sync(~0u, v))
  KERNEL(greatest, __reduce_max_sync(~0u, v))
  KERNEL(parity, __reduce_xor_sync(~0u, v))
buffers:
  in: {type: unsigned, count: 1024, random: [0, 40]}
  out: {type: unsigned, count: 1024}
launch: {kernel: warp_$op, block: 1024, args: [in, out]}
expect:
  out:
    code: |
      for (int t = 0; t < 1024; ++t) {
        unsigned r = $start;
        for (int lane = 0; lane < 32; ++lane) {
          [[maybe_unused]] const unsigned own = in[t], v = in[t / 32 * 32 + lane];
          r = $step;
        }
        self[t] = r;
      }
