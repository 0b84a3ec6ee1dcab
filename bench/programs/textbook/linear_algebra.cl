// Kernels as textbooks write them. Nothing in this folder is tuned by hand.

kernel void product(global const float* a, global const float* b, global float* c, float alpha,
                    float beta, int n) {
  int col = get_global_id(0);
  int row = get_global_id(1);
  if (row < n && col < n) {
    c[row * n + col] *= beta;
    for (int k = 0; k < n; k++) c[row * n + col] += alpha * a[row * n + k] * b[k * n + col];
  }
}

#define TILE 16
kernel void tiled_product(global const float* a, global const float* b, global float* c, int n) {
  local float a_tile[TILE][TILE];
  local float b_tile[TILE][TILE];
  int x = get_local_id(0), y = get_local_id(1);
  int col = get_group_id(0) * TILE + x, row = get_group_id(1) * TILE + y;
  float sum = 0;
  for (int first = 0; first < n; first += TILE) {
    a_tile[y][x] = a[row * n + first + x];
    b_tile[y][x] = b[(first + y) * n + col];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; k++) sum += a_tile[y][k] * b_tile[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + col] = sum;
}

kernel void rank_update(global const float* a, global float* c, float alpha, int n) {
  int j = get_global_id(0);
  int i = get_global_id(1);
  if (i >= n || j >= n) return;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[i * n + k] * a[j * n + k];
  c[i * n + j] += alpha * sum;
}

kernel void times_vector(global const float* a, global const float* x, global float* y, int n) {
  int i = get_global_id(0);
  if (i < n) {
    y[i] = 0;
    for (int j = 0; j < n; j++) y[i] += a[i * n + j] * x[j];
  }
}

kernel void transposed_times_vector(global const float* a, global const float* x, global float* y,
                                    int n) {
  int j = get_global_id(0);
  if (j < n) {
    y[j] = 0;
    for (int i = 0; i < n; i++) y[j] += a[i * n + j] * x[i];
  }
}

kernel void sparse_product(global const int* starts, global const int* columns,
                           global const float* values, global const float* x, global float* y,
                           int n) {
  int row = get_global_id(0);
  if (row >= n) return;
  float sum = 0;
  for (int at = starts[row]; at < starts[row + 1]; at++) sum += values[at] * x[columns[at]];
  y[row] = sum;
}

kernel void covariance(global const float* data, global float* out, int n) {
  int first = get_global_id(0);
  int second, i;
  if (first < n) {
    for (second = first; second < n; second++) {
      out[first * n + second] = 0;
      for (i = 0; i < n; i++) out[first * n + second] += data[i * n + first] * data[i * n + second];
      out[second * n + first] = out[first * n + second];
    }
  }
}
