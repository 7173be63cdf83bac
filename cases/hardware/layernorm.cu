// One warp normalises one row. The CPU version beside it is the reference.
__device__ float warp_sum(float value) {
  for (int step = 16; step > 0; step /= 2) value += __shfl_xor_sync(~0U, value, step);
  return value;
}

__global__ void layernorm(float* out, float* mean, float* rstd, const float* x, const float* w, const float* b, int width) {
  const float* row = x + blockIdx.x * width;
  float sum = 0, squares = 0;
  for (int j = threadIdx.x; j < width; j += 32) sum += row[j];
  const float m = warp_sum(sum) / width;
  for (int j = threadIdx.x; j < width; j += 32) squares += (row[j] - m) * (row[j] - m);
  const float r = rsqrtf(warp_sum(squares) / width + 1e-5f);
  for (int j = threadIdx.x; j < width; j += 32) out[blockIdx.x * width + j] = (row[j] - m) * r * w[j] + b[j];
  if (threadIdx.x == 0) mean[blockIdx.x] = m, rstd[blockIdx.x] = r;
}

void layernorm_cpu(float* out, float* mean, float* rstd, const float* x, const float* w, const float* b, int rows, int width) {
  for (int i = 0; i < rows; ++i, x += width, out += width) {
    double m = 0, variance = 0;
    for (int j = 0; j < width; ++j) m += double(x[j]) / width;
    for (int j = 0; j < width; ++j) variance += (x[j] - m) * (x[j] - m) / width;
    mean[i] = m;
    rstd[i] = 1 / sqrt(variance + 1e-5);
    for (int j = 0; j < width; ++j) out[j] = (x[j] - m) * rstd[i] * w[j] + b[j];
  }
}
