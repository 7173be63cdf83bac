description: A quantised matrix times a quantised vector, by dot products of four bytes.
tags: [hardware]
files: [blocks.cu]
x-block: &block
  scale: {type: __half, random: [0.01, 0.02]}
  largest: {type: __half, fill: 0}
  values: {type: int8_t, count: 32, random: bits}
buffers:
  rows: {type: *block, count: [64, 32]}
  v: {type: *block, count: 32}
  y: {type: float, count: 64}
launch: {kernel: multiply, grid: 64, block: 32, args: [rows, v, y]}
deterministic: true
expect:
  y:
    code: |
      for (int n = 0; n < 64 * 32; ++n) {
        const int dot = std::inner_product(rows[n].values, rows[n].values + 32, v[n % 32].values, 0);
        self[n / 32] += rows[n].scale * v[n % 32].scale * dot;
      }
    nmse: 1e-12
