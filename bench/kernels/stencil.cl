// A five-point stencil. The work-group's shape never reaches the source.
kernel void stencil(global float* out, global const float* in, int n) {
  const int y = get_global_id(1);
  for (int step = 0; step < TILE; step++) {
    const int x = get_global_id(0) * TILE + step;
    if (x >= n || y >= n) return;
    out[y * n + x] =
        0.2f * (in[y * n + x] + in[y * n + max(x - 1, 0)] + in[y * n + min(x + 1, n - 1)] +
                in[max(y - 1, 0) * n + x] + in[min(y + 1, n - 1) * n + x]);
  }
}
