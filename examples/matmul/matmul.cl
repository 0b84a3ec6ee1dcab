// C = A B in row-major order, with A of m x k and B of k x n. A work-group makes a tile of C, from
// slices of A and B in local memory. Each work-item keeps ROWS x VECTOR of it in registers.
#if VECTOR == 1
typedef float Vector;
#elif VECTOR == 4
typedef float4 Vector;
#elif VECTOR == 8
typedef float8 Vector;
#else
typedef float16 Vector;
#endif

// Copies the block at (row0, col0), with zeros beyond the matrix.
void stage(local float* block, int height, int width, global const float* matrix, int rows,
           int cols, int row0, int col0) {
  for (int y = get_local_id(1); y < height; y += GROUP_Y)
    for (int x = get_local_id(0); x < width; x += GROUP_X) {
      const bool inside = row0 + y < rows && col0 + x < cols;
      block[y * width + x] = inside ? matrix[(row0 + y) * cols + col0 + x] : 0;
    }
}

kernel void matmul(global const float* a, global const float* b, global float* c, int m, int n,
                   int k) {
  local float a_slice[TILE_M * DEPTH];
  local Vector b_slice[DEPTH * GROUP_X];
  const int x = get_local_id(0), y = get_local_id(1) * ROWS;
  const int row0 = get_group_id(1) * TILE_M, col0 = get_group_id(0) * TILE_N;
  Vector sums[ROWS];
  for (int r = 0; r < ROWS; ++r) sums[r] = 0;

  for (int k0 = 0; k0 < k; k0 += DEPTH) {
    stage(a_slice, TILE_M, DEPTH, a, m, k, row0, k0);
    stage((local float*)b_slice, DEPTH, TILE_N, b, k, n, k0, col0);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < DEPTH; ++i) {
#pragma unroll
      for (int r = 0; r < ROWS; ++r)
        sums[r] += a_slice[(y + r) * DEPTH + i] * b_slice[i * GROUP_X + x];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  for (int r = 0; r < ROWS; ++r)
    for (int lane = 0; lane < VECTOR; ++lane) {
      const int row = row0 + y + r, col = col0 + x * VECTOR + lane;
      if (row < m && col < n) c[row * n + col] = ((const float*)&sums[r])[lane];
    }
}

kernel void matmul_reference(global const float* a, global const float* b, global float* c, int n,
                             int k) {
  const int col = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + col];
  c[row * n + col] = sum;
}
