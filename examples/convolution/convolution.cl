// Filters an image with SIDE x SIDE weights. The input is larger by a border of SIDE - 1.
#define JOINED(name, width) name##width
#define WIDE(name, width) JOINED(name, width)

float filtered(global const float* corner, constant float* weights, int pitch) {
  float sum = 0;
  for (int j = 0; j < SIDE; ++j)
    for (int i = 0; i < SIDE; ++i) sum += weights[j * SIDE + i] * corner[j * pitch + i];
  return sum;
}

// Each work-item makes VECTOR neighbouring pixels of a row.
kernel void convolve(global const float* in, constant float* weights, global float* out, int width,
                     int height) {
  const int x = get_global_id(0) * VECTOR, y = get_global_id(1), pitch = width + SIDE - 1;
  if (y >= height) return;
#if VECTOR > 1
  if (x + VECTOR <= width) {
    WIDE(float, VECTOR) sum = 0;
    for (int j = 0; j < SIDE; ++j) {
#pragma unroll UNROLL
      for (int i = 0; i < SIDE; ++i)
        sum += weights[j * SIDE + i] * WIDE(vload, VECTOR)(0, in + (y + j) * pitch + x + i);
    }
    WIDE(vstore, VECTOR)(sum, 0, out + y * width + x);
    return;
  }
#endif
  for (int i = x; i < min(x + VECTOR, width); ++i)
    out[y * width + i] = filtered(in + y * pitch + i, weights, pitch);
}
