description: >-
  Without relocatable device code, a constant is set from the host and from device memory in one file, and read by a
  kernel that another file launches. That file's constant of the same name is a different one.
tags: [constant-memory]
files: [symbol-copies.cu]
source: |
  #include <cstdio>
  void copy_limit(int index, const double* from, cudaMemcpyKind kind);
  void read_limits(double* to);
  __global__ void show_limits();

  static __constant__ double limits[2] = {-1, -2};
  __global__ void show_own() { printf("own %g %g\n", limits[0], limits[1]); }

  int main() {
    double values[2] = {1.5, 2.5}, back[2] = {}, *on_device;
    cudaMalloc(&on_device, sizeof values);
    cudaMemcpy(on_device, values, sizeof values, cudaMemcpyHostToDevice);
    copy_limit(0, values, cudaMemcpyHostToDevice);
    copy_limit(1, on_device + 1, cudaMemcpyDeviceToDevice);
    show_limits<<<1, 1>>>();
    cudaDeviceSynchronize();
    show_own<<<1, 1>>>();
    cudaDeviceSynchronize();
    read_limits(back);
    printf("host %g %g\n", back[0], back[1]);
  }
program:
  stdout: |
    device 1.5 2.5
    own -1 -2
    host 1.5 2.5
