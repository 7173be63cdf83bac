description: The fields of padded structs are read from constant memory and from a parameter at the right offsets.
tags: [constant-memory, smoke]
source: |
  struct Body { signed char charge; double mass; short spin; float size; };
  __constant__ Body bodies[2] = {{-1, 0.25, 300, 1.5f}, {2, 1e100, -7, -8.0f}};
  __global__ void unpack(Body extra, double* out) {
    const Body body = threadIdx.x < 2 ? bodies[threadIdx.x] : extra;
    double* row = out + 4 * threadIdx.x;
    row[0] = body.charge, row[1] = body.mass, row[2] = body.spin, row[3] = body.size;
  }
buffers:
  out: {type: double, count: [3, 4]}
launch: {kernel: unpack, block: 3, args: [[{int8_t: -3}, {double: 0.1}, {short: 9}, {float: 0.5}], out]}
expect:
  out: {values: [-1, 0.25, 300, 1.5, 2, 1e100, -7, -8, -3, 0.1, 9, 0.5]}
