// A work-group transposes one GROUP_X x GROUP_X block, directly or through local memory.
kernel void transpose(global float* out, global const float* in, int n) {
  const int x = get_local_id(0), y = get_local_id(1);
  const int col0 = get_group_id(0) * GROUP_X, row0 = get_group_id(1) * GROUP_X;
#if STAGED
  local float tile[GROUP_X][GROUP_X + 1];
  for (int i = y; i < GROUP_X; i += GROUP_Y)
    if (row0 + i < n && col0 + x < n) tile[i][x] = in[(row0 + i) * n + col0 + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = y; i < GROUP_X; i += GROUP_Y)
    if (col0 + i < n && row0 + x < n) out[(col0 + i) * n + row0 + x] = tile[x][i];
#else
  for (int i = y; i < GROUP_X; i += GROUP_Y)
    if (row0 + i < n && col0 + x < n)
      out[(col0 + x) * n + row0 + i] = in[(row0 + i) * n + col0 + x];
#endif
}
