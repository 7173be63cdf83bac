#include <cstdio>

static __constant__ double limits[2];

void copy_limit(int index, const double* from, cudaMemcpyKind kind) {
  cudaMemcpyToSymbol(limits, from, sizeof(double), index * sizeof(double), kind);
}

__global__ void show_limits() { printf("device %g %g\n", limits[0], limits[1]); }

void read_limits(double* to) { cudaMemcpyFromSymbol(to, limits, sizeof limits); }
