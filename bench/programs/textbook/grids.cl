kernel void jacobi(global const float* in, global float* out, int n) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x > 0 && y > 0 && x < n - 1 && y < n - 1) {
    int at = y * n + x;
    out[at] = 0.2f * (in[at] + in[at - 1] + in[at + 1] + in[at - n] + in[at + n]);
  }
}

kernel void filter(global const float* in, constant float* weights, global float* out, int n,
                   int radius) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= n || y >= n) return;
  float sum = 0;
  for (int dy = -radius; dy <= radius; dy++) {
    for (int dx = -radius; dx <= radius; dx++) {
      int from_x = clamp(x + dx, 0, n - 1), from_y = clamp(y + dy, 0, n - 1);
      sum += in[from_y * n + from_x] * weights[(dy + radius) * (2 * radius + 1) + dx + radius];
    }
  }
  out[y * n + x] = sum;
}

kernel void box_blur(global const uchar* in, global uchar* out, int n, int radius) {
  int at = get_global_id(0);
  if (at >= n * n) return;
  int x = at % n, y = at / n;
  int sum = 0, count = 0;
  for (int j = y - radius; j <= y + radius; j++) {
    for (int i = x - radius; i <= x + radius; i++) {
      if (i >= 0 && i < n && j >= 0 && j < n) {
        sum += in[j * n + i];
        count++;
      }
    }
  }
  out[at] = sum / count;
}

kernel void heat_3d(global const float* in, global float* out, int n) {
  int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  int at = (z * n + y) * n + x;
  float here = in[at];
  float west = x == 0 ? here : in[at - 1], east = x == n - 1 ? here : in[at + 1];
  float south = y == 0 ? here : in[at - n], north = y == n - 1 ? here : in[at + n];
  float below = z == 0 ? here : in[at - n * n], above = z == n - 1 ? here : in[at + n * n];
  out[at] = here + 0.1f * (west + east + south + north + below + above - 6 * here);
}

kernel void bilateral(global const float* in, global float* out, int n, int radius) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x < radius || y < radius || x >= n - radius || y >= n - radius) return;
  float centre = in[y * n + x], sum = 0, total = 0;
  for (int dy = -radius; dy <= radius; dy++) {
    for (int dx = -radius; dx <= radius; dx++) {
      float value = in[(y + dy) * n + x + dx];
      float weight = exp(-0.1f * (dx * dx + dy * dy) - 8 * (value - centre) * (value - centre));
      sum += weight * value;
      total += weight;
    }
  }
  out[y * n + x] = sum / total;
}
