// A matrix product. A work-item computes TILE neighbouring elements of one row.
kernel void product(global float* out, global const float* a, global const float* b, int n) {
  const int first = get_global_id(0) * TILE, row = get_global_id(1);
  if (first >= n || row >= n) return;
  float sums[TILE] = {0};
  for (int k = 0; k < n; k++) {
#pragma unroll
    for (int i = 0; i < TILE; i++) sums[i] += a[row * n + k] * b[k * n + first + i];
  }
  for (int i = 0; i < TILE; i++) out[row * n + first + i] = sums[i];
}
