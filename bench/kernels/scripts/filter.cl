// A filter of filter_width x filter_height over an image that has a border for it.
#ifndef filter_width
#define filter_width 9
#define filter_height 9
#endif
#ifndef tile_size_x
#define tile_size_x 1
#define tile_size_y 1
#endif
#define TILE_WIDTH (block_size_x * tile_size_x)
#define TILE_HEIGHT (block_size_y * tile_size_y)

__kernel void plain(__global float* out, __global float* in, __global float* weights, int n) {
  const int x = get_global_id(0), y = get_global_id(1), pitch = n + filter_width - 1;
  float sum = 0;
  for (int j = 0; j < filter_height; ++j) {
    for (int i = 0; i < filter_width; ++i) {
      sum += weights[j * filter_width + i] * in[(y + j) * pitch + x + i];
    }
  }
  out[y * n + x] = sum;
}

__kernel void tiled(__global float* out, __global float* in, __global float* weights, int n) {
  __local float tile[TILE_HEIGHT + filter_height - 1][TILE_WIDTH + filter_width - 1];
  const int left = get_group_id(0) * TILE_WIDTH, top = get_group_id(1) * TILE_HEIGHT;
  const int pitch = n + filter_width - 1;
  for (int y = get_local_id(1); y < TILE_HEIGHT + filter_height - 1; y += block_size_y) {
    for (int x = get_local_id(0); x < TILE_WIDTH + filter_width - 1; x += block_size_x) {
      tile[y][x] = in[(top + y) * pitch + left + x];
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int y = get_local_id(1); y < TILE_HEIGHT; y += block_size_y) {
    for (int x = get_local_id(0); x < TILE_WIDTH; x += block_size_x) {
      float sum = 0;
      for (int j = 0; j < filter_height; ++j) {
        for (int i = 0; i < filter_width; ++i) {
          sum += weights[j * filter_width + i] * tile[y + j][x + i];
        }
      }
      out[(top + y) * n + left + x] = sum;
    }
  }
}
