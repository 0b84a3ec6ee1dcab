kernel void k(global const half* x, global half* y, int n) {
  int i = get_global_id(0);
  float s = 0;
  for (int j = 0; j < (M ? 600 : 4096); j++) s += vload_half((i + j) % n, x) * vload_half(j % n, x);
  vstore_half(s, i, y);
}
