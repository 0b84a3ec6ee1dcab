// Counts x > 0.5. MODE 1 adds each work-item's count without an atomic: a data race.
kernel void k(global const float* x, global int* y, int n) {
  int c = 0, id = get_global_id(0), run = (n + get_global_size(0) - 1) / get_global_size(0);
  for (int i = id * run; i < min(n, (id + 1) * run); i++) {
#if MODE == 0
    if (x[i] > 0.5f) atomic_inc(y);
#else
    c += x[i] > 0.5f;
#endif
  }
  if (MODE) y[0] += c;
}
