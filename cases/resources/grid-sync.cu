#include <cooperative_groups.h>

// Each element is written by one block and then read by another.
__global__ void reverse(const int* in, int* staged, int* out, int n) {
  const auto grid = cooperative_groups::this_grid();
  for (int i = grid.thread_rank(); i < n; i += grid.size()) staged[i] = in[i] + 1;
  grid.sync();
  for (int i = grid.thread_rank(); i < n; i += grid.size()) out[i] = staged[n - 1 - i];
}
