description: A seven-point stencil on a three-dimensional grid, with a halo, matches its own source on the CPU.
tags: [cpu-run]
source: |
  constexpr int side = 8;
  __constant__ double weight[2];

  __global__ void relax(const double* in, double* out, int nx, int ny, int nz) {
    __shared__ double cube[side][side][side];
    const int tx = threadIdx.x, ty = threadIdx.y, tz = threadIdx.z;
    const int x = blockIdx.x * (side - 2) + tx - 1, y = blockIdx.y * (side - 2) + ty - 1;
    const int z = blockIdx.z * (side - 2) + tz - 1;
    const bool inside = x >= 0 && x < nx && y >= 0 && y < ny && z >= 0 && z < nz;
    cube[tz][ty][tx] = inside ? in[(z * ny + y) * nx + x] : 0;
    __syncthreads();
    if (!inside || min(tx, min(ty, tz)) == 0 || max(tx, max(ty, tz)) == side - 1) return;
    const double around = cube[tz][ty][tx - 1] + cube[tz][ty][tx + 1] + cube[tz][ty - 1][tx] + cube[tz][ty + 1][tx] +
                          cube[tz - 1][ty][tx] + cube[tz + 1][ty][tx];
    out[(z * ny + y) * nx + x] = weight[0] * cube[tz][ty][tx] + weight[1] * around;
  }
symbols:
  weight: {type: double, values: [0.4, 0.1]}
buffers:
  in: {type: double, count: [20, 29, 41], random: [1, 2]}
  out: {type: double, count: [20, 29, 41]}
launch: {kernel: relax, grid: [7, 5, 4], block: [8, 8, 8], args: [in, out, 41, 29, 20]}
expect:
  out: {ulp: 1}
