__constant__ double table[4];

__global__ void copy_table(double* out) { out[threadIdx.x] = table[threadIdx.x]; }
