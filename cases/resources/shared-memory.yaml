description: A block can use all the dynamic shared memory that its architecture documents.
tags: [resources]
params:
  kib, arch, cc:
    - [64, sm_75+sm_80+sm_90+compute_90, ">=7.5"]
    - [99, sm_80+sm_90+compute_90, ">=8.0"]
    - [227, sm_90+compute_90, ">=9.0, <12.0"]
archs: [$arch]
requires: {cc: $cc}
source: |
  __global__ void reverse(const int* in, int* out, int n) {
    extern __shared__ int staged[];
    for (int i = threadIdx.x; i < n; i += blockDim.x) staged[i] = in[i];
    __syncthreads();
    for (int i = threadIdx.x; i < n; i += blockDim.x) out[i] = staged[n - 1 - i];
  }
buffers:
  in: {type: int, count: $kib * 256, random: bits}
  out: {type: int, count: $kib * 256}
launch: {kernel: reverse, block: 256, shared: $kib * 1024, args: [in, out, $kib * 256]}
expect:
  out: {expr: "in[in.size() - 1 - i]"}
