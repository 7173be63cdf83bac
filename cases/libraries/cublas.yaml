description: A cuBLAS product of small whole numbers, which no order of summation can round, is exact.
tags: [libraries, cublas]
requires: {library: cublas}
flags: [-lcublas]
source: |
  #include <cublas_v2.h>
  #include <cstdio>

  constexpr int n = 96;
  double a[n][n], c[n][n];

  int main() {
    for (int i = 0; i < n * n; ++i) a[i / n][i % n] = i * i % 37 - 18;
    double *on_device, one = 1, zero = 0;
    cudaMalloc(&on_device, 2 * sizeof a);
    cudaMemcpy(on_device, a, sizeof a, cudaMemcpyHostToDevice);

    double* product = on_device + n * n;
    cublasHandle_t handle;
    if (cublasCreate(&handle) != CUBLAS_STATUS_SUCCESS) return 1;
    cublasDgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, on_device, n, on_device, n, &zero, product, n);
    cudaMemcpy(c, product, sizeof c, cudaMemcpyDeviceToHost);

    int right = 0;
    for (int i = 0; i < n * n; ++i) {
      double sum = 0;
      for (int k = 0; k < n; ++k) sum += a[i / n][k] * a[k][i % n];
      right += c[i / n][i % n] == sum;
    }
    printf("%d right\n", right);
  }
program: {stdout: 9216 right}
