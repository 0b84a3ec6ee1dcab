__kernel void product(__global float* c, __global float* a, __global float* b, int n) {
  const int x = get_global_id(0) * tile_size_x, y = get_global_id(1) * tile_size_y;
  float sums[tile_size_y][tile_size_x] = {{0}};
  for (int k = 0; k < n; ++k) {
    for (int j = 0; j < tile_size_y; ++j) {
      for (int i = 0; i < tile_size_x; ++i) sums[j][i] += a[(y + j) * n + k] * b[k * n + x + i];
    }
  }
  for (int j = 0; j < tile_size_y; ++j) {
    for (int i = 0; i < tile_size_x; ++i) c[(y + j) * n + x + i] = sums[j][i];
  }
}
