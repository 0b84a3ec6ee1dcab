// A 5 x 5 mean of an image with a border. Each work-item makes a tile of TILE_X by TILE_Y pixels.
kernel void blur(global float* out, global const float* in, int rows, int cols) {
  const int x0 = get_global_id(0) * TILE_X, y0 = get_global_id(1) * TILE_Y;
  if (x0 >= cols || y0 >= rows) return;
  float sums[TILE_Y][TILE_X] = {{0}};
  for (int dy = 0; dy < 5; dy++)
    for (int dx = 0; dx < 5; dx++)
      for (int y = 0; y < TILE_Y; y++)
        for (int x = 0; x < TILE_X; x++) sums[y][x] += in[(y0 + y + dy) * (cols + 4) + x0 + x + dx];
  for (int y = 0; y < TILE_Y && y0 + y < rows; y++)
    for (int x = 0; x < TILE_X && x0 + x < cols; x++)
      out[(y0 + y) * cols + x0 + x] = sums[y][x] / 25;
}
