// The maximum of each run of 1000. MODE 1 has no bounds check, so it reads past the end of x.
kernel void k(global const T* x, global T* y, int n) {
  int g = get_global_id(0);
  T m = x[g * 1000];
#if MODE == 0
  for (volatile int i = g * 1000; i < g * 1000 + 1000 && i < n; i++) m = MAX(m, x[i]);
#else
  for (int i = g * 1000; i < g * 1000 + 1000; i++) m = MAX(m, x[i]);
#endif
  y[g] = m;
}
