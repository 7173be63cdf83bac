description: One kernel launches children where it is built for 9.0 or later, and loops where it is not.
tags: [compatibility]
archs: [sm_80+sm_90, compute_80]
flags: [-rdc=true, -lcudadevrt]
source: |
  __global__ void child(int* row, int base) { row[threadIdx.x] = base + threadIdx.x; }
  __global__ void parent(int* out) {
    int* row = out + 8 * threadIdx.x;
  #if __CUDA_ARCH__ >= 900
    child<<<1, 8>>>(row, 100 * threadIdx.x);
  #else
    for (int k = 0; k < 8; ++k) row[k] = -(100 * threadIdx.x + k);
  #endif
  }
buffers:
  out: {type: int, count: [4, 8]}
launch: {kernel: parent, block: 4, args: [out]}
expect:
  out: {expr: "int(i / 8 * 100 + i % 8) * (cuda_arch >= 900 ? 1 : -1)"}
