description: A kernel takes 32,760 bytes of parameters, close to the limit that toolkit 12.1 raised from 4 KiB.
tags: [resources]
archs: [sm_75+sm_80+sm_90+compute_90]
requires: {toolkit: ">=12.1", driver: ">=530"}
source: |
  #include <cstdio>
  struct Table { int values[8190]; };
  __global__ void count_right(const __grid_constant__ Table table) {
    int right = 0;
    for (int i = 0; i < 8190; ++i) right += table.values[i] == i * i + 1;
    printf("%d right\n", right);
  }
  int main() {
    static Table table;
    for (int i = 0; i < 8190; ++i) table.values[i] = i * i + 1;
    count_right<<<1, 1>>>(table);
    return cudaDeviceSynchronize();
  }
program: {stdout: 8190 right}
