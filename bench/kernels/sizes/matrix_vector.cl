// LANES work-items share each of ROWS rows, and each reads WIDTH neighbouring elements at a time.
kernel void matrix_vector(global float* y, global const float* a, global const float* x, int rows,
                          int cols) {
  const int lane = get_local_id(0), first = get_global_id(1) * ROWS;
  float sums[ROWS][WIDTH] = {{0}};
  int col = lane * WIDTH;
  for (; col + WIDTH <= cols; col += LANES * WIDTH)
    for (int r = 0; r < ROWS; r++)
      for (int w = 0; w < WIDTH; w++)
        sums[r][w] += a[min(first + r, rows - 1) * cols + col + w] * x[col + w];
  for (int r = 0; r < ROWS; r++) {
    for (int c = col; c < cols; c++) sums[r][0] += a[min(first + r, rows - 1) * cols + c] * x[c];
    for (int w = 1; w < WIDTH; w++) sums[r][0] += sums[r][w];
  }
#if LANES > 1
  local float parts[GROUP][ROWS][LANES];
  for (int r = 0; r < ROWS; r++) parts[get_local_id(1)][r][lane] = sums[r][0];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lane > 0) return;
  for (int r = 0; r < ROWS; r++)
    for (int other = 1; other < LANES; other++) sums[r][0] += parts[get_local_id(1)][r][other];
#endif
  for (int r = 0; r < ROWS && first + r < rows; r++) y[first + r] = sums[r][0];
}
