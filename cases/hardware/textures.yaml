description: Texture objects in one to three dimensions, with each filter and address mode. Each reads 64 texels.
tags: [hardware]
params:
  mode, shape, view, read, exact:
    - [fetch, 64, {texture: x}, "tex1Dfetch<float>(t, 63 - i)", "x[63 - i]"]
    - [clamp, 64, {texture: x, address: clamp}, "tex1D<float>(t, i + 8.5f)", "x[std::min<int>(i + 8, 63)]"]
    - [mirror, 64, {texture: x, address: mirror, normalized: true}, "tex1D<float>(t, (i + 64.5f) / 64)", "x[63 - i]"]
    - [border, [4, 16], {texture: x, address: border}, "tex2D<float>(t, i % 16 + 0.5f, i / 16 + 1.5f)", "i < 48 ? x[i + 16] : 0"]
    - [linear, [4, 16], {texture: x, filter: linear}, "tex2D<float>(t, i % 16 + 1.0f, i / 16 + 0.5f)", "(x[i] + x[i + (i % 16 < 15)]) / 2"]
    - [wrap, [2, 4, 8], {texture: x, address: wrap, normalized: true}, "tex3D<float>(t, (i % 8 + 0.5f) / 8, (i / 8 + 0.5f) / 4, (i / 32 + 1.5f) / 2)", "x[(i + 32) % 64]"]
    - [channels, [8, 8, 4], {texture: x, channels: 4}, "tex2D<float4>(t, i % 8 + 0.5f, i / 8 + 0.5f).z", "x[4 * i + 2]"]
source: |
  __global__ void sample(cudaTextureObject_t t, float* y) {
    const int i = threadIdx.x;
    y[i] = $read;
  }
buffers:
  x: {type: float, count: $shape, random: [1, 2]}
  y: {type: float, count: 64}
launch: {kernel: sample, block: 64, args: [$view, y]}
expect:
  y: {expr: $exact, ulp: 1}
