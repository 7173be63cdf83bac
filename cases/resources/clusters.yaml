description: Each block of a cluster reads the shared memory of the next.
tags: [resources]
archs: [sm_90+compute_90]
params:
  size: [2, 4, 8]
source: |
  #include <cooperative_groups.h>
  __global__ void rotate(const int* in, int* out) {
    __shared__ int staged[64];
    const auto cluster = cooperative_groups::this_cluster();
    const int i = blockIdx.x * 64 + threadIdx.x;
    staged[threadIdx.x] = in[i];
    cluster.sync();
    out[i] = cluster.map_shared_rank(staged, (cluster.block_rank() + 1) % cluster.num_blocks())[threadIdx.x];
    cluster.sync();  // No block may leave while another reads from it.
  }
buffers:
  in: {type: int, count: [16, 64], random: bits}
  out: {type: int, count: [16, 64]}
launch: {kernel: rotate, grid: 16, block: 64, cluster: $size, args: [in, out]}
expect:
  out: {expr: "in[i - i % ($size * 64) + (i + 64) % ($size * 64)]"}
