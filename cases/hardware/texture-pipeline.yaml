description: One kernel writes bytes, and the next reads them through two textures, as integers and scaled to 0..1.
tags: [hardware]
source: |
  __global__ void draw(unsigned char* image) { image[threadIdx.x] = 255 - threadIdx.x; }
  __global__ void sample(cudaTextureObject_t whole, cudaTextureObject_t scaled, float* y) {
    const float column = threadIdx.x % 16, row = threadIdx.x / 16;
    y[threadIdx.x] = tex2D<unsigned char>(whole, column, row) + tex2D<float>(scaled, column, row);
  }
buffers:
  image: {type: uint8_t, count: [16, 16]}
  y: {type: float, count: 256}
launch:
  - {kernel: draw, block: 256, args: [image]}
  - {kernel: sample, block: 256, args: [{texture: image}, {texture: image, as_float: true}, y]}
expect:
  image: {expr: 255 - i}
  y: {expr: "(255 - i) * (1 + 1 / 255.0)", ulp: 1}
