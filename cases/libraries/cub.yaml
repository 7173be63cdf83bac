description: CUB's block-wide radix sort and scan agree with the standard library's.
tags: [libraries]
source: |
  #include <cub/block/block_radix_sort.cuh>
  #include <cub/block/block_scan.cuh>
  #include <algorithm>
  #include <cstdio>
  #include <numeric>

  __global__ void sort_and_sum(int (*rows)[4]) {
    using Sort = cub::BlockRadixSort<int, 256, 4>;
    using Scan = cub::BlockScan<int, 256>;
    __shared__ Sort::TempStorage for_sort;
    __shared__ Scan::TempStorage for_scan;
    Sort(for_sort).Sort(rows[threadIdx.x]);
    Scan(for_scan).InclusiveSum(rows[threadIdx.x], rows[threadIdx.x]);
  }

  int main() {
    int right[1024], got[1024], (*rows)[4];
    for (int i = 0; i < 1024; ++i) right[i] = i * i % 2003 - 1000;
    cudaMalloc(&rows, sizeof right);
    cudaMemcpy(rows, right, sizeof right, cudaMemcpyHostToDevice);
    sort_and_sum<<<1, 256>>>(rows);
    if (cudaMemcpy(got, rows, sizeof got, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;

    std::sort(right, right + 1024);
    std::partial_sum(right, right + 1024, right);
    puts(std::equal(got, got + 1024, right) ? "agrees" : "differs");
  }
program: {stdout: agrees}
