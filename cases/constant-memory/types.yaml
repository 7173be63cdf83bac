description: Floats and integers of every width are read from constant memory whole, with their sign.
tags: [constant-memory, smoke]
params:
  type: [int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t, float]
source: |
  #include <cstdint>
  #define READER(T)                                                                      \
    __constant__ T table_##T[256];                                                       \
    __global__ void read_##T(double* out) { out[threadIdx.x] = table_##T[255 - threadIdx.x]; }
  READER(int8_t) READER(uint8_t) READER(int16_t) READER(uint16_t)
  READER(int32_t) READER(uint32_t) READER(int64_t) READER(uint64_t) READER(float)
symbols:
  table_$type: {type: $type, count: 256, random: bits}
buffers:
  out: {type: double, count: 256}
launch: {kernel: read_$type, block: 256, args: [out]}
expect:
  out: {expr: "table_$type[255 - i]"}
