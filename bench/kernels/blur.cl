// A 5 x 5 blur. A work-item computes TILE pixels of one row, from global memory or from a copy of
// its work-group's part of the image. Every parameter reaches the source.
#define RADIUS 2
#define SPAN (GROUP_X * TILE)

float pixel(global const float* in, int x, int y, int n) {
  return in[clamp(y, 0, n - 1) * n + clamp(x, 0, n - 1)];
}

kernel void blur(global float* out, global const float* in, int n) {
  const int left = get_group_id(0) * SPAN, top = get_group_id(1) * GROUP_Y;
  const int row = get_local_id(1);
#if STAGED
  local float part[GROUP_Y + 2 * RADIUS][SPAN + 2 * RADIUS];
  for (int y = row; y < GROUP_Y + 2 * RADIUS; y += GROUP_Y)
    for (int x = get_local_id(0); x < SPAN + 2 * RADIUS; x += GROUP_X)
      part[y][x] = pixel(in, left + x - RADIUS, top + y - RADIUS, n);
  barrier(CLK_LOCAL_MEM_FENCE);
#define AT(x, y) part[(y) + RADIUS][(x) + RADIUS]
#else
#define AT(x, y) pixel(in, left + (x), top + (y), n)
#endif
  for (int step = 0; step < TILE; step++) {
    const int column = step * GROUP_X + get_local_id(0);
    float sum = 0;
    for (int y = -RADIUS; y <= RADIUS; y++)
      for (int x = -RADIUS; x <= RADIUS; x++) sum += AT(column + x, row + y);
    if (left + column < n && top + row < n) out[(top + row) * n + left + column] = sum / 25;
  }
}
