kernel void k(global const float* x, global float* y, global int* c, int n) {
  int i = get_global_id(0);
  if (REV) i = n - 1 - i;
  if (x[i] > 0.5f) y[atomic_inc(c)] = x[i];
}
